#pragma once

#include "ir/module.h"

namespace morph {

// The specification numbers related opcodes together. Both ends count.
inline bool opcode_between(Inst inst, spv::Op first, spv::Op last) {
  return inst.opcode() >= first && inst.opcode() <= last;
}

}  // namespace morph
