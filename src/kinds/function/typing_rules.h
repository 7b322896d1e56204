#pragma once

#include "kinds/function/draft.h"

namespace morph {

// In an OpVectorShuffle.
constexpr Word kUndefinedLane = 0xffffffff;

// Whether the module is a kernel, whose control flow needs no structure and which has no private variables.
inline bool is_kernel(const Module& module) {
  return module.has_capability(spv::CapabilityKernel) && !module.has_capability(spv::CapabilityShader);
}

// Whether an instruction of the draft is valid in the recipient, as far as its own operands decide that. It knows the
// instructions that compute with plain data and with function and private memory, and says no to all others.
bool is_well_typed(const Draft& draft, Inst inst);

}  // namespace morph
