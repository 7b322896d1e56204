#pragma once

#include "ir/module.h"

namespace morph {

// A type or constant, which gets the next id if it is new. Not for kinds, whose steps record their fresh ids.
inline Id found_or_declared(Module& module, spv::Op opcode, Id type, const Words& operands) {
  const Id found = module.find(opcode, type, operands);
  return found != 0 ? found : module.declare(opcode, type, module.bound(), operands);
}

}  // namespace morph
