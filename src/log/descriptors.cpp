#include "log/descriptors.h"

namespace morph {

Inst find_inst(const Module& module, const pb::InstructionDescriptor& descriptor) {
  const Inst base = module.def(descriptor.base_instruction_result_id());
  if (!base.block()) return {};
  uint32_t to_skip = descriptor.num_opcodes_to_ignore();
  for (Inst inst = base.is(spv::OpLabel) ? base.next() : base; inst; inst = inst.next()) {
    if (inst.opcode() == descriptor.target_instruction_opcode() && to_skip-- == 0) return inst;
  }
  return {};
}

pb::InstructionDescriptor describe(Inst inst) {
  uint32_t to_skip = 0;
  Inst base = inst;
  while (base.id() == 0 && base.previous()) {
    base = base.previous();
    if (base.opcode() == inst.opcode()) ++to_skip;
  }
  pb::InstructionDescriptor descriptor;
  descriptor.set_base_instruction_result_id(base.id());
  descriptor.set_target_instruction_opcode(inst.opcode());
  descriptor.set_num_opcodes_to_ignore(to_skip);
  return descriptor;
}

Use find_use(const Module& module, const pb::IdUseDescriptor& descriptor) {
  const Inst inst = find_inst(module, descriptor.enclosing_instruction());
  const uint32_t word = inst.word_of_operand(descriptor.in_operand_index());
  return inst.is_id(word) && inst[word] == descriptor.id_of_interest() ? Use(inst, word) : Use();
}

pb::IdUseDescriptor describe(Use use) {
  pb::IdUseDescriptor descriptor;
  descriptor.set_id_of_interest(use.id());
  *descriptor.mutable_enclosing_instruction() = describe(use.inst());
  descriptor.set_in_operand_index(use.inst().operand_of_word(use.word()));
  return descriptor;
}

}  // namespace morph
