#include "hunt/triage/investigation.h"

#include <algorithm>

#include "hunt/targets/timesheet.h"
#include "hunt/triage/description.h"
#include "hunt/triage/known.h"
#include "hunt/triage/reduction.h"
#include "hunt/triage/repeats.h"
#include "hunt/triage/stopwatch.h"
#include "log/log_file.h"

namespace morph::hunt {
namespace {

// So that one failure cannot hold up the rest. Reduction makes up for a log that is left long, and a reduction that
// is cut short goes on at the end of the hunt.
constexpr double kMostSecondsToShrink = 20;
constexpr double kMostSecondsToReduce = 30;

// A hang is worth less, and confirming each stage of the work takes long too.
double seconds_for(const Symptom& symptom, double usual) { return symptom.is_exhaustion() ? usual / 3 : usual; }

// A random list of passes may have met what the standard pipeline shows too.
bool fails_in_standard_pipeline(const Probe& probe, const Evidence& evidence) {
  const Target& target = probe.target();
  const Flags passes = target.passes(target.usual_flags());
  const Finding& finding = evidence.finding;
  if (std::ranges::none_of(passes, [&](const std::string& flag) { return pass_name(flag) == finding.pass; }))
    return false;
  const auto fails = [&](const Probe& on, const Words& module) {
    return on.hasty(evidence.seen).test(module, target.usual_flags()).is_failure();
  };
  return fails(probe, evidence.variant.words) ||
         (evidence.reduced && fails(probe.on(evidence.reduced->shader), evidence.reduced->shader.original.words));
}

}  // namespace

void Investigation::examine(Variant variant, const Observation& seen) {
  const Spell spell(Activity::Triage);
  if (is_pinpointed_repeat(seen)) return;
  const Observation own = probe_.soundness(variant.words, seen);
  if (own.is_failure())
    return Investigation(self_, self_, ledger_, {&probe_.shader()}).examine(std::move(variant), own);
  if (own.verdict == Verdict::None) return give_up(own.detail);
  examine_sound(std::move(variant), seen);
}

bool Investigation::is_pinpointed_repeat(const Observation& seen) {
  if (!seen.is_pinpointed) return false;
  const std::vector<Finding> same = ledger_.lookalikes(probe_.target().spec().name, seen, {});
  if (!same.empty()) ledger_.count_repeat(same[0].name, is_standard_pipeline(probe_.target(), probe_.trial().flags));
  return !same.empty();
}

bool Investigation::is_repeat(Variant& variant, Blame& blame) {
  const auto name =
      repeated_bug(blame.seen.is_exhaustion() ? probe_.hasty(blame.seen) : probe_, ledger_, variant, blame, reduces_);
  if (name) ledger_.count_repeat(*name, is_standard_pipeline(probe_.target(), probe_.trial().flags));
  return name.has_value();
}

void Investigation::examine_sound(Variant variant, const Observation& seen) {
  Blame blame{probe_.trial().flags, seen};
  // Each test of a hang takes long, so its pass is left until the variant is small.
  if (!seen.is_exhaustion()) blame = first_failing_pass(probe_, variant.words, blame);
  if (is_repeat(variant, blame)) return;
  const std::string& target = probe_.target().spec().name;
  const bool is_slow = blame.seen.is_exhaustion();
  if (is_slow && !ledger_.has_time_for_exhaustion(target)) return give_up(kNoTimeForExhaustion);

  const Stopwatch watch;
  if (auto again = confirmed(probe_, variant.words, blame)) {
    blame.seen = std::move(*again);
    if (const auto unshrunk = ledger_.begin(unshrunk_evidence(probe_, variant, blame)))
      shrink(*unshrunk, variant.log, blame);
  } else {
    give_up(why_unconfirmed(blame.seen));
  }
  if (is_slow) ledger_.spend_on_exhaustion(target, watch.seconds());
}

void Investigation::record_original(const Observation& seen) {
  const Spell spell(Activity::Triage);
  if (is_pinpointed_repeat(seen)) return;
  Shrunk unchanged{{probe_.original().words}, {probe_.trial().flags, seen}};
  *unchanged.variant.log.mutable_provenance() = probe_.original().provenance();
  unchanged.blame = fewest_passes(probe_, unchanged.variant.words, unchanged.found);
  // Any number of originals may give wrong results, each for a reason of its own.
  if (!unchanged.blame.seen.signature.empty() && is_repeat(unchanged.variant, unchanged.blame)) return;
  if (const auto unshrunk = ledger_.begin(unshrunk_evidence(probe_, unchanged.variant, unchanged.blame))) {
    finish(*unshrunk, unchanged);
  }
}

void Investigation::resume(const Finding& unshrunk, const Log& log) {
  const Spell spell(Activity::Triage);
  const Path progress = ledger_.progress_file(unshrunk);
  const Log start = std::filesystem::exists(progress) ? read_log(progress) : log;
  Blame blame{unshrunk.flags,
              probe_.current_failure(unshrunk, replay(probe_.original(), start).variant.words, unshrunk.flags)};
  // What was saved may fail only under the flags with which it was met.
  if (!blame.seen.is_failure()) static_cast<Symptom&>(blame.seen) = unshrunk;
  shrink(unshrunk, start, blame);
}

void Investigation::shrink(const Finding& unshrunk, const Log& log, const Blame& blame) {
  const Shrunk shrunk = shrink_failure(probe_, log, blame, ledger_.progress_file(unshrunk),
                                       reduces_ ? seconds_for(blame.seen, kMostSecondsToShrink) : 0);
  if (shrunk.no_verdict_because.empty()) return finish(unshrunk, shrunk);
  give_up(shrunk.no_verdict_because);
  ledger_.abandon(unshrunk);
}

bool Investigation::starts_over_as_legal(const Finding& unshrunk, const ReducedCase& reduced, const Flags& flags) {
  const Words& module = reduced.shader.original.words;
  ValidatorSettings validator = reduced.shader.original.validator;
  if (!std::exchange(validator.before_hlsl_legalization, false) || validation_error(module, validator)) return false;
  Shader legal = reduced.shader;
  legal.original = make_original(probe_.original().name, module, validator);
  const Trial trial{&legal, flags, probe_.trial().baseline};
  const auto seen = Probe(probe_.target(), trial).repeated(reduced.seen, module, flags);
  if (!seen) return false;
  ledger_.abandon(unshrunk);
  Investigation(probe_.target(), self_, ledger_, trial, reduces_).record_original(*seen);
  return true;
}

void Investigation::finish(const Finding& unshrunk, const Shrunk& shrunk) {
  Evidence evidence = shrunk_evidence(probe_, unshrunk, shrunk);
  Finding& finding = evidence.finding;
  if (reduces_ && finding.awaits_reduction) {
    evidence.reduced = reduce_failure(probe_, shrunk.variant.words, shrunk.blame.seen, finding,
                                      seconds_for(finding, kMostSecondsToReduce));
  }
  if (evidence.reduced && finding.pass.empty() && starts_over_as_legal(unshrunk, *evidence.reduced, finding.flags))
    return;
  try {
    if (finding.needs_unusual_pass) finding.needs_unusual_pass = !fails_in_standard_pipeline(probe_, evidence);
    finding.listed_as = listed_bug_like(finding, probe_.target(), ledger_);
  } catch (const Cancelled&) {
    // The finding is whole without these.
    ledger_.finish(unshrunk, std::move(evidence));
    throw;
  }
  ledger_.finish(unshrunk, std::move(evidence));
}

}  // namespace morph::hunt
