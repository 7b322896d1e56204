#pragma once

#include "run/inputs/inputs.h"

namespace morph::hunt {

// Whether every invocation ends having passed loop headers fewer than `cap` times in all. The module has a result.
bool stays_under_loop_cap(const Words& module, const run::Inputs& inputs, uint32_t cap);

}  // namespace morph::hunt
