#include "hunt/triage/shrinking.h"

#include "engine/shrink/shrink.h"
#include "hunt/targets/diagnosis.h"
#include "hunt/triage/stopwatch.h"

namespace morph::hunt {
namespace {

constexpr uint32_t kMostShrinkTests = 1000;
// Tests that run to a limit, in one shrink. A variant that stays large has no small cause, and gets fewer.
constexpr uint32_t kMostExhaustions = 30;
constexpr uint32_t kMostOnLargeVariant = 10;

// A compiler that passes a limit on such a module may just be slow.
bool is_too_large_for_hang(const Words& module, const Original& original) {
  return module.size() > 3 * original.words.size() + 2000;
}

// `found` gets what the result gave.
ShrinkResult shrink_keeping(const Probe& probe, Blame& found, const Log& start, const Path& progress, double seconds) {
  const Stopwatch watch;
  uint32_t exhaustions = 0;
  std::atomic<bool> has_cost_enough = false;
  const auto shows = [&](const Words& module) {
    Observation seen = probe.test_for(found.seen, module, found.flags);
    if (seconds != 0 && watch.seconds() > seconds) has_cost_enough = true;
    // Where a wild jump lands is chance, and a smaller variant often crashes nearer to the cause.
    const bool is_better_crash = seen.verdict == Verdict::Crash && is_wild_jump(found.seen);
    if (!(is_better_crash || seen.matches(found.seen)) || probe.soundness(module, seen).verdict != Verdict::Fine)
      return false;
    const uint32_t most = is_too_large_for_hang(module, probe.original()) ? kMostOnLargeVariant : kMostExhaustions;
    if (seen.is_exhaustion() && ++exhaustions >= most) has_cost_enough = true;
    // The signature that was confirmed has lost the words that vary.
    if (!is_better_crash) seen.signature = found.seen.signature;
    found.seen = std::move(seen);
    return true;
  };
  ShrinkOptions options{.max_tests = kMostShrinkTests, .cancel = &has_cost_enough};
  options.on_progress = [&](const Variant& best, uint32_t) { write_file(progress, best.log.SerializeAsString()); };
  ShrinkResult result = shrink(probe.original(), start, shows, options);
  if (result.start_is_interesting || found.seen.verdict != Verdict::Crash) return result;
  options.repeat = kTriesToRepeatCrash;
  return shrink(probe.original(), start, shows, options);
}

// A bug that -O shows should end as a small module that -O fails on. A random list is of no such interest.
Blame failure_to_keep(const Probe& probe, const Words& variant, const Blame& start) {
  const Flags& met_with = probe.trial().flags;
  if (met_with.size() != 1 || met_with == start.flags) return start;
  Observation seen = probe.test(variant, met_with);
  return seen.is_failure() ? Blame{met_with, std::move(seen)} : start;
}

Shrunk shrink_with(const Probe& probe, const Log& log, Blame found, const Path& progress, double seconds) {
  const ShrinkResult result = shrink_keeping(probe, found, log, progress, seconds);
  Shrunk shrunk{result.best, found};
  const Words& module = shrunk.variant.words;
  if (!result.start_is_interesting) return {.no_verdict_because = why_unconfirmed(found.seen)};
  if (found.seen.is_exhaustion() && is_too_large_for_hang(module, probe.original())) {
    return {.no_verdict_because = "slow or large, but only on a large variant"};
  }
  // Where each test of a hang runs to the full limit, the needless passes are left to reduction.
  const bool is_slow = found.seen.is_exhaustion() && !probe.trial().is_quick;
  shrunk.blame = is_slow ? first_failing_pass(probe, module, found) : fewest_passes(probe, module, found);
  auto last = confirmed(probe, module, shrunk.blame);
  if (!last) return {.no_verdict_because = why_unconfirmed(shrunk.blame.seen)};
  shrunk.blame.seen = std::move(*last);
  return shrunk;
}

}  // namespace

Shrunk shrink_failure(const Probe& probe, const Log& log, const Blame& start, const Path& progress, double seconds) {
  const Blame kept = failure_to_keep(probe, replay(probe.original(), log).variant.words, start);
  // With no step to drop, the pass that has been blamed stays.
  const Blame& found = log.transformation().empty() ? start : kept;
  // In haste it can drift to a variant that is merely slow, so that search is neither saved nor the last word.
  const Path hasty_progress = found.seen.is_exhaustion() ? probe.target().scratch() / progress.filename() : progress;
  Shrunk shrunk = shrink_with(probe.hasty(found.seen), log, found, hasty_progress, seconds);
  if (!shrunk.no_verdict_because.empty())
    shrunk = shrink_with(probe.without_shortcuts(), log, found, progress, seconds);
  if (log.transformation().empty()) shrunk.found = kept;
  return shrunk;
}

std::optional<Observation> confirmed(const Probe& probe, const Words& variant, const Blame& blame) {
  auto again = probe.repeated(blame.seen, variant, blame.flags);
  // If the original has stopped working too, something has happened to the machine or to the compiler.
  const bool could_be_surroundings = blame.seen.verdict == Verdict::Rejected || blame.seen.is_exhaustion();
  if (!again || !could_be_surroundings) return again;
  const Probe unhurried(probe.target(), probe.trial());
  return unhurried.test(probe.original().words, probe.target().usual_flags()).is_failure() ? std::nullopt : again;
}

std::string why_unconfirmed(const Symptom& symptom) {
  return symptom.is_exhaustion() ? "slow or large, but it ends" : "a failure did not repeat";
}

}  // namespace morph::hunt
