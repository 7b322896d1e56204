#pragma once

#include "hunt/targets/target.h"

// Which of a compiler's passes a failure comes from. These may throw Cancelled.
namespace morph::hunt {

// A failure, with flags that give it.
struct Blame {
  Flags flags;
  Observation seen;
  // The last of the flags, if it is the first pass to go wrong.
  std::string pass;
};

// Whether the module is fit to accuse the target of this symptom. A failure is our own bug.
Observation soundness(const Target& target, const Shader& shader, const Words& module, const Symptom& symptom);

// The trial's own flags are not used. Each gives `whole` back for a target that has no passes.
Blame first_failing_pass(Target& target, const Trial& trial, const Words& module, Blame whole);
Blame fewest_passes(Target& target, const Trial& trial, const Words& module, const Blame& whole);

}  // namespace morph::hunt
