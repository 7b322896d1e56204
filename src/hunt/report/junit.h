#pragma once

#include "hunt/results/results.h"
#include "hunt/triage/recheck.h"

// JUnit XML, for CI.
namespace morph::hunt {

// A suite for each target, with a failure for each finding, or one passing case if there is none. Known bugs, our own
// bugs, and targets that tested nothing, are skipped cases. A target that could not be started is an error.
std::string junit_of(const Results& results);

// A case for each finding, which passes if it is fixed.
std::string junit_of(const std::vector<Recheck>& rechecks);

}  // namespace morph::hunt
