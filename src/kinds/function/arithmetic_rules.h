#pragma once

#include "ir/module.h"

namespace morph {

// Whether the instruction computes with scalars, vectors or matrices, in the core set or in GLSL.std.450, and the
// types of its operands and its result fit together.
bool is_typed_arithmetic(Inst inst);

}  // namespace morph
