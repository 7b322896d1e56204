#pragma once

#include "hunt/triage/probe.h"

// Which of a compiler's passes a failure comes from. These may throw Cancelled.
namespace morph::hunt {

// A failure, with flags that give it.
struct Blame {
  Flags flags;
  Observation seen;
  // The last of the flags, if it is the first pass to go wrong.
  std::string pass;
};

// Each gives `whole` back for a target that has no passes.
Blame first_failing_pass(const Probe& probe, const Words& module, Blame whole);
// The last pass stays, and so does the symptom.
Blame without_needless_passes(const Probe& probe, const Words& module, Blame whole);
Blame fewest_passes(const Probe& probe, const Words& module, const Blame& whole);

// Whether the flags name a standard pipeline, such as -O, or the target has no other.
bool is_standard_pipeline(const Target& target, const Flags& flags);

}  // namespace morph::hunt
