#pragma once

#include "hunt/results/finding.h"
#include "hunt/targets/target.h"

namespace morph::hunt {

// Has spirv-reduce cut the finding's variant down for up to `seconds`, with no regard for its result. If what is left
// is valid and fails in the same way, it goes into the folder as reduced.spv.
void reduce_module(const Path& spirv_reduce, Target& target, const Finding& finding, const Path& folder,
                   double seconds);

}  // namespace morph::hunt
