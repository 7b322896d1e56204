#pragma once

#include <optional>

#include "hunt/targets/target.h"

namespace morph::hunt {

// A crash through freed memory need not happen every time.
constexpr uint32_t kTriesToRepeatCrash = 4;

// Tests modules that come from one shader on one target. Its methods may throw Cancelled.
class Probe {
 public:
  // The trial's flags are those with which the failure was met.
  Probe(Target& target, Trial trial) : target_(&target), trial_(std::move(trial)) {}

  Target& target() const { return *target_; }
  const Trial& trial() const { return trial_; }
  const Shader& shader() const { return *trial_.shader; }
  const Original& original() const { return trial_.shader->original; }

  // The same for another shader, which outlives it.
  Probe on(const Shader& other) const;
  // For a search that tests many candidates for this failure: one that takes far longer than is usual is stopped, and
  // counts as a hang. What the search ends with needs repeated().
  Probe hasty(const Observation& failure) const;
  Probe without_shortcuts() const;

  Observation test(const Words& module, const Flags& flags) const;
  // Leaves out the checks for other sorts of failure.
  Observation test_for(const Symptom& sought, const Words& module, const Flags& flags) const;
  // In a new process, with no shortcut and every check, and for a hang under the widest limits. Nothing unless it fails
  // alike.
  std::optional<Observation> repeated(const Symptom& symptom, const Words& module, const Flags& flags) const;
  // What a module that once gave `earlier` gives on this build, without the words that vary from run to run.
  Observation current_failure(const Symptom& earlier, const Words& module, const Flags& flags) const;

  // Whether the module is fit to accuse the target of this symptom. A failure is our own bug.
  Observation soundness(const Words& module, const Symptom& symptom) const;

 private:
  Trial trial_for(const Words& module, const Flags& flags) const;

  Target* target_;
  Trial trial_;
  // Both are 0 unless it is hasty. The first is for a module of the original's size.
  double scaled_seconds_ = 0;
  double least_seconds_ = 0;
  size_t usual_words_ = 0;
};

}  // namespace morph::hunt
