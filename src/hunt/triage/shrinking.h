#pragma once

#include "engine/replay.h"
#include "hunt/triage/blame.h"

namespace morph::hunt {

struct Shrunk {
  Variant variant;
  // Under the flags that it was shrunk with, and under the fewest.
  Blame found;
  Blame blame;
  // If not empty, there is no finding after all.
  std::string no_verdict_because;
};

// Cuts a confirmed failure's log and its passes down, and confirms the result. The log is saved at `progress` as it
// gets shorter. It stops after `seconds`, unless that is 0. Throws Cancelled.
Shrunk shrink_failure(const Probe& probe, const Log& log, const Blame& start, const Path& progress, double seconds);

// Repeats a failure of a variant, and checks that the original still works. Nothing if either is not so.
std::optional<Observation> confirmed(const Probe& probe, const Words& variant, const Blame& blame);
// The reason for no verdict then.
std::string why_unconfirmed(const Symptom& symptom);

}  // namespace morph::hunt
