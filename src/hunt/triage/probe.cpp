#include "hunt/triage/probe.h"

#include <algorithm>

#include "hunt/targets/judge.h"

namespace morph::hunt {
namespace {

constexpr double kLeastHastySeconds = 0.15;
constexpr double kHastyTimesUsual = 6;

}  // namespace

Probe Probe::on(const Shader& other) const {
  Probe probe = *this;
  probe.trial_.shader = &other;
  return probe;
}

Probe Probe::hasty(const Observation& failure) const {
  Probe probe = *this;
  probe.scaled_seconds_ = kHastyTimesUsual * trial_.baseline.value_or(Baseline()).cpu_seconds;
  probe.least_seconds_ = kLeastHastySeconds + (failure.is_exhaustion() ? 0 : kHastyTimesUsual * failure.cpu_seconds);
  probe.usual_words_ = original().words.size();
  probe.trial_.is_quick = true;
  return probe;
}

Probe Probe::without_shortcuts() const {
  Probe probe = *this;
  probe.trial_.is_quick = false;
  return probe;
}

Trial Probe::trial_for(const Words& module, const Flags& flags) const {
  Trial trial{.shader = trial_.shader, .flags = flags, .baseline = trial_.baseline, .is_quick = trial_.is_quick};
  if (least_seconds_ == 0) return trial;
  const double growth = std::max(1.0, static_cast<double>(module.size()) / static_cast<double>(usual_words_));
  trial.most_seconds = std::max(least_seconds_, scaled_seconds_ * growth);
  return trial;
}

Observation Probe::test(const Words& module, const Flags& flags) const {
  return target_->test(module, trial_for(module, flags));
}

Observation Probe::test_for(const Symptom& sought, const Words& module, const Flags& flags) const {
  Trial trial = trial_for(module, flags);
  trial.sought = sought.verdict;
  return target_->test(module, trial);
}

std::optional<Observation> Probe::repeated(const Symptom& symptom, const Words& module, const Flags& flags) const {
  const Trial trial{trial_.shader, flags, trial_.baseline, symptom.is_exhaustion() ? kExhaustionMargin : 1};
  for (uint32_t tries = symptom.verdict == Verdict::Crash ? kTriesToRepeatCrash : 1; tries > 0; --tries) {
    target_->start_afresh();
    Observation again = target_->test(module, trial);
    const auto common = common_symptom(symptom, again);
    if (!common) continue;
    static_cast<Symptom&>(again) = *common;
    return again;
  }
  return std::nullopt;
}

Observation Probe::current_failure(const Symptom& earlier, const Words& module, const Flags& flags) const {
  const Trial trial{trial_.shader, flags, trial_.baseline, trial_.margin};
  Observation seen;
  for (uint32_t tries = earlier.verdict == Verdict::Crash ? kTriesToRepeatCrash : 1; tries > 0 && !seen.is_failure();
       --tries) {
    target_->start_afresh();
    seen = target_->test(module, trial);
  }
  if (seen.signature.empty()) return seen;
  const auto common = common_symptom(seen, target_->test(module, trial));
  if (common) static_cast<Symptom&>(seen) = *common;
  return seen;
}

Observation Probe::soundness(const Words& module, const Symptom& symptom) const {
  if (target_->spec().is_self()) return {};
  // On a driver, a variant with undefined behaviour could do anything.
  return judge_variant(module, shader(), symptom.verdict == Verdict::WrongResult || target_->spec().runs_shaders());
}

}  // namespace morph::hunt
