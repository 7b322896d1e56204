#pragma once

#include "ir/module.h"

namespace morph {

// Whether the instruction computes with scalars, vectors or matrices, in the core set or in GLSL.std.450, and the
// types of its operands and its result fit together.
bool is_typed_arithmetic(Inst inst);

// The same, for the operations on integers and booleans that any shader may also specialise. If there is one operand,
// it is both the first and the last.
bool is_typed_integer_or_logic(spv::Op opcode, Type result, Type first, Type last);

}  // namespace morph
