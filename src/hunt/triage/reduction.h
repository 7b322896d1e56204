#pragma once

#include "hunt/results/evidence.h"
#include "hunt/triage/blame.h"

namespace morph::hunt {

// Reduces the module, on which the finding's flags give `seen`, for up to `seconds`; 0 is no limit. The result fails
// alike under those flags, and is recorded in the finding. Being cancelled only cuts it short. Nothing if the failure
// does not repeat.
std::optional<ReducedCase> reduce_failure(const Probe& probe, const Words& module, const Observation& seen,
                                          Finding& finding, double seconds);

// The same for a finding in its folder, whose files it brings up to date. A reduction that was cut short goes on from
// where it was. Gives why nothing was done, or else nothing. Throws Cancelled, or Error for a damaged folder.
std::optional<std::string> reduce_stored(Target& target, Finding& finding, const Path& folder, double seconds);

}  // namespace morph::hunt
