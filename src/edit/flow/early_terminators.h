#pragma once

#include <algorithm>

#include "analysis/calls.h"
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

// Whether only fragment shaders reach the function.
inline bool may_kill(Function function) {
  std::vector<Inst> entries = entry_points_reaching(function);
  // A function that nothing calls yet is there to be called from any of them.
  if (entries.empty()) entries = function.module().section(Section::EntryPoints).to_vector();
  return !entries.empty() &&
         std::ranges::all_of(entries, [](Inst entry) { return entry[0] == spv::ExecutionModelFragment; });
}

}  // namespace morph
