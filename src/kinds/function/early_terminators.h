#pragma once

#include <algorithm>

#include "ir/module.h"

namespace morph {

// Whether the opcode leaves a function without returning, and the module's version and capabilities allow it.
inline bool has_early_terminator(const Module& module, spv::Op opcode) {
  if (opcode == spv::OpUnreachable) return true;
  if (!module.has_capability(spv::CapabilityShader) && module.has_capability(spv::CapabilityKernel)) return false;
  if (opcode != spv::OpTerminateInvocation) return opcode == spv::OpKill;
  return module.version() >= spirv_version(1, 6) ||
         std::ranges::any_of(module.section(Section::Extensions),
                             [](Inst extension) { return extension.string(0) == "SPV_KHR_terminate_invocation"; });
}

}  // namespace morph
