#include "ir/opcodes.h"

namespace morph {

bool is_debug_info(Inst inst) {
  if (!inst.is(spv::OpExtInst)) return false;
  const InstructionSet set = inst.module().instruction_set(inst[0]);
  return set == InstructionSet::NonSemantic ||
         (set == InstructionSet::Other && inst.def(0).string(0).find("DebugInfo") != std::string::npos);
}

bool is_debug_function_definition(Inst inst) {
  constexpr Word kDebugFunctionDefinition = 101;
  return inst[1] == kDebugFunctionDefinition && is_debug_info(inst);
}

}  // namespace morph
