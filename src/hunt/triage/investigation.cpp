#include "hunt/triage/investigation.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "engine/sentence.h"
#include "engine/unbind.h"
#include "hunt/results/grouping.h"
#include "hunt/results/script.h"
#include "hunt/text/text.h"
#include "hunt/triage/stopwatch.h"
#include "kinds/registry.h"
#include "log/log_file.h"

namespace morph::hunt {
namespace {

// A crash through freed memory need not happen every time.
constexpr int kTriesToRepeatCrash = 4;
constexpr uint32_t kMostShrinkTests = 1000;
// Tests that run to a limit, in one shrink. A variant that stays large has no small cause, and gets fewer.
constexpr uint32_t kMostExhaustions = 30;
constexpr uint32_t kMostOnLargeVariant = 10;

// A compiler that passes a limit on such a module may just be slow.
bool is_too_large_for_hang(const Words& module, const Original& original) {
  return module.size() > 3 * original.words.size() + 2000;
}

bool has_kind(const Log& log, std::string_view kind) {
  return std::ranges::any_of(log.transformation(), [&](const auto& step) { return kind_of(step)->name == kind; });
}

Log without_steps(const Log& log, const std::function<bool(const pb::Transformation&)>& goes) {
  Log rest;
  *rest.mutable_provenance() = log.provenance();
  for (const pb::Transformation& step : log.transformation()) {
    if (!goes(step)) *rest.add_transformation() = step;
  }
  return rest;
}

std::vector<std::string> telling_kinds(const Log& log) {
  std::set<std::string> all;
  std::set<std::string> telling;
  for (const pb::Transformation& step : log.transformation()) {
    all.emplace(kind_of(step)->name);
    if (!kind_of(step)->kind->info.prepares) telling.emplace(kind_of(step)->name);
  }
  if (telling.empty()) return {all.begin(), all.end()};
  return {telling.begin(), telling.end()};
}

// The kind of its last telling step, for which the earlier ones set the scene.
std::string trigger_of(const Finding& finding) {
  std::string last;
  for (const Finding::Step& step : finding.steps) {
    if (std::ranges::count(finding.kinds, step.kind) != 0) last = step.kind;
  }
  return last;
}

}  // namespace

Observation Investigation::test(const Words& module, const Flags& flags, double margin) {
  return target_.test(module, {trial_.shader, flags, trial_.baseline, margin});
}

Observation Investigation::test_for(const Symptom& symptom, const Words& module, const Flags& flags) {
  return target_.test(module, {trial_.shader, flags, trial_.baseline, 1, symptom.verdict});
}

void Investigation::examine(Variant variant, Observation seen) {
  const Flags passes = target_.passes(trial_.flags);
  if (ledger_.count_if_known(name(), seen, passes)) return;
  const Observation own = soundness(target_, *trial_.shader, variant.words, seen);
  if (own.is_failure()) return Investigation(self_, self_, ledger_, {trial_.shader}).examine(std::move(variant), own);
  if (own.verdict == Verdict::None) return give_up(own.detail);

  Blame blame{trial_.flags, seen};
  // Each test of a hang takes seconds, so its pass is left until the variant is small.
  if (!seen.is_exhaustion()) blame = first_failing_pass(target_, trial_, variant.words, blame);
  const Flags suspects = blame.pass.empty() ? passes : Flags{blame.pass};
  if (const auto known = ledger_.count_if_known(name(), blame.seen, suspects)) return ledger_.add_symptom(*known, seen);
  if (blame.seen.signature.empty() && is_repeat(variant, seen, suspects)) return;
  if (!seen.is_exhaustion()) return confirm_and_shrink(variant, seen, blame);

  if (!ledger_.has_time_for_exhaustion(name())) return give_up(kNoTimeForExhaustion);
  const Stopwatch watch;
  confirm_and_shrink(variant, seen, blame);
  ledger_.spend_on_exhaustion(name(), watch.seconds());
}

// With no signature to go by, a failure is a repeat if it goes away with the steps that trigger a known bug. If it
// stays, those steps stay out, so that shrinking cannot drift to the known bug.
bool Investigation::is_repeat(Variant& variant, Observation& seen, const Flags& suspects) {
  const Original& original = trial_.shader->original;
  for (const Finding& known : ledger_.lookalikes(name(), seen, suspects)) {
    if (!std::ranges::all_of(known.kinds, [&](const std::string& kind) { return has_kind(variant.log, kind); }))
      continue;
    const std::string trigger = trigger_of(known);
    const auto goes = [&](const pb::Transformation& step) { return trigger.empty() || kind_of(step)->name == trigger; };
    Variant rest = replay(original, without_steps(variant.log, goes)).variant;
    Observation then = test(rest.words, trial_.flags);
    // A bug that needs no step is the known one if the same pass is to blame, or if the original shows it.
    if ((trigger.empty() && suspects == Flags{known.pass}) || then.matches(seen) == trigger.empty()) {
      ledger_.count_repeat(known.name);
      return true;
    }
    if (trigger.empty() || soundness(target_, *trial_.shader, rest.words, then).verdict != Verdict::Fine) continue;
    variant = std::move(rest);
    seen = std::move(then);
  }
  return false;
}

std::optional<Observation> Investigation::repeated(const Words& module, const Symptom& symptom, const Flags& flags) {
  for (int tries = symptom.verdict == Verdict::Crash ? kTriesToRepeatCrash : 1; tries > 0; --tries) {
    target_.start_afresh();
    Observation again = test(module, flags, symptom.is_exhaustion() ? kExhaustionMargin : 1);
    if (!again.matches(symptom)) continue;
    // If the original has stopped working too, something has happened to the machine or to the compiler.
    const bool could_be_surroundings = symptom.verdict == Verdict::Rejected || symptom.is_exhaustion();
    if (could_be_surroundings && test(trial_.shader->original.words, target_.usual_flags()).is_failure()) break;
    return again;
  }
  give_up(symptom.is_exhaustion() ? "slow or large, but it ends" : "a failure did not repeat");
  return std::nullopt;
}

void Investigation::confirm_and_shrink(const Variant& variant, const Symptom& first, const Blame& blame) {
  const auto again = repeated(variant.words, blame.seen, blame.flags);
  if (!again) return;
  const auto unshrunk = ledger_.begin(evidence_of(variant, {blame.flags, *again, blame.pass}));
  if (!unshrunk) return;
  ledger_.add_symptom(unshrunk->name, first);
  shrink_stored(*unshrunk, variant.log);
}

// `found` gets what the result gave.
ShrinkResult Investigation::shrink_keeping(Blame& found, const Log& start, const Path& progress) {
  const Original& original = trial_.shader->original;
  uint32_t exhaustions = 0;
  std::atomic<bool> has_cost_enough = false;
  const auto shows = [&](const Words& module) {
    Observation seen = test_for(found.seen, module, found.flags);
    if (!seen.is_failure() || !seen.matches(found.seen)) return false;
    if (soundness(target_, *trial_.shader, module, seen).verdict != Verdict::Fine) return false;
    exhaustions += seen.is_exhaustion() ? 1U : 0U;
    has_cost_enough = exhaustions >= (is_too_large_for_hang(module, original) ? kMostOnLargeVariant : kMostExhaustions);
    found.seen = std::move(seen);
    return true;
  };
  ShrinkOptions options{.max_tests = kMostShrinkTests, .cancel = &has_cost_enough};
  options.on_progress = [&](const Variant& best, uint32_t) { write_file(progress, best.log.SerializeAsString()); };
  ShrinkResult result = shrink(original, start, shows, options);
  if (result.start_is_interesting || found.seen.verdict != Verdict::Crash) return result;
  options.repeat = kTriesToRepeatCrash;
  return shrink(original, start, shows, options);
}

void Investigation::shrink_stored(const Finding& unshrunk, const Log& log) {
  const Original& original = trial_.shader->original;
  const Path progress = ledger_.folder() / unshrunk.place() / "progress.transformations";
  const Log start = std::filesystem::exists(progress) ? read_log(progress) : log;

  // A bug that -O shows should end as a small module that -O fails on. A random list is of no such interest.
  Blame found{trial_.flags.size() == 1 ? trial_.flags : unshrunk.flags};
  static_cast<Symptom&>(found.seen) = unshrunk;
  if (found.flags != unshrunk.flags) found.seen = test(replay(original, start).variant.words, found.flags);
  const ShrinkResult result = shrink_keeping(found, start, progress);
  const Variant& best = result.best;
  if (!result.start_is_interesting || (unshrunk.is_exhaustion() && is_too_large_for_hang(best.words, original))) {
    give_up(result.start_is_interesting ? "slow or large, but only on a large variant" : "a failure did not repeat");
    return ledger_.abandon(unshrunk);
  }
  Blame blame = fewest_passes(target_, trial_, best.words, found);
  auto last = repeated(best.words, blame.seen, blame.flags);
  if (!last) return ledger_.abandon(unshrunk);
  blame.seen = std::move(*last);
  finish(unshrunk, best, found, blame);
}

void Investigation::record_original(const Observation& seen) {
  const Original& original = trial_.shader->original;
  Variant unchanged{original.words};
  *unchanged.log.mutable_provenance() = original.provenance();
  const Blame found{trial_.flags, seen};
  const Blame blame = fewest_passes(target_, trial_, original.words, found);
  if (const auto unshrunk = ledger_.begin(evidence_of(unchanged, blame))) finish(*unshrunk, unchanged, found, blame);
}

void Investigation::finish(const Finding& unshrunk, const Variant& shrunk, const Blame& found, const Blame& blame) {
  Evidence evidence = evidence_of(shrunk, blame);
  Finding& finding = evidence.finding;
  finding.shrunk = true;
  finding.shader = unshrunk.shader;
  finding.steps_at_start = unshrunk.steps_at_start;
  if (trial_.flags.size() == 1 && trial_.flags != blame.flags) finding.found_as = found.seen.detail;
  finding.kinds = telling_kinds(shrunk.log);
  if (finding.signature.empty()) finding.novelties = novelties_of(shrunk.words, trial_.shader->original.words);
  finding.awaits_reduction = shows_without_us(finding, evidence.recipe);
  for (const pb::Transformation& step : shrunk.log.transformation()) {
    finding.steps.push_back({std::string(kind_of(step)->name), printable(sentence_for(step))});
  }
  ledger_.finish(unshrunk, std::move(evidence));
}

Evidence Investigation::evidence_of(const Variant& variant, const Blame& blame) const {
  Evidence evidence{{},
                    trial_.shader,
                    variant,
                    blame.seen,
                    target_.recipe(variant.words, {trial_.shader, blame.flags, trial_.baseline})};
  Finding& finding = evidence.finding;
  static_cast<Symptom&>(finding) = blame.seen;
  finding.target = target_.spec();
  finding.detail = blame.seen.detail;
  finding.frames = blame.seen.frames;
  finding.flags = blame.flags;
  finding.pass = blame.pass;
  finding.found_with = trial_.flags;
  finding.commands = plain_commands(finding, evidence.recipe);
  finding.shader = printable(trial_.shader->original.name);
  finding.seed = variant.log.provenance().seed();
  finding.bound_to_inputs = is_bound(variant.log);
  finding.steps_at_start = static_cast<uint32_t>(variant.log.transformation_size());
  finding.original_seconds = trial_.baseline.value_or(Baseline()).cpu_seconds;
  return evidence;
}

}  // namespace morph::hunt
