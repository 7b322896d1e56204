#pragma once

#include <vector>

#include "ir/module.h"

namespace morph {

// What decides whether an instruction is well typed. It need not be in the module.
struct Operation {
  spv::Op opcode = spv::OpNop;
  // For OpExtInst: the instruction of GLSL.std.450.
  Word glsl = 0;
  Type result;
  std::vector<Type> operands;

  Type operand(size_t index) const { return index < operands.size() ? operands[index] : Type(); }
};

// An extended instruction of another set has no `glsl`.
Operation operation_of(Inst inst);

// Whether it computes with scalars, vectors or matrices, in the core set or in GLSL.std.450, and the types of its
// operands and its result fit together. The number of operands is the caller's business.
bool is_typed_arithmetic(const Operation& operation);

// The same, for the operations on integers and booleans that any shader may also specialise. If there is one operand,
// it is both the first and the last.
bool is_typed_integer_or_logic(spv::Op opcode, Type result, Type first, Type last);

}  // namespace morph
