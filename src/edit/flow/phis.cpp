#include "edit/flow/phis.h"

#include "ir/builder.h"
#include "ir/opcodes.h"

namespace morph {

Id incoming_value(Inst phi, Id predecessor) {
  for (uint32_t word = 1; word < phi.size(); word += 2) {
    if (phi[word] == predecessor) return phi[word - 1];
  }
  return 0;
}

void add_incoming(Module& module, Inst phi, Id value, Id predecessor) {
  Words operands = phi.operands();
  operands.insert(operands.end(), {value, predecessor});
  module.rewrite(phi, spv::OpPhi, operands);
}

void remove_incoming(Module& module, Block block, Id predecessor) {
  for (const Inst phi : block.phis()) {
    Words kept;
    for (uint32_t word = 1; word < phi.size(); word += 2) {
      if (phi[word] != predecessor) kept.insert(kept.end(), {phi[word - 1], phi[word]});
    }
    module.rewrite(phi, spv::OpPhi, kept);
  }
}

void rename_predecessor(Module& module, Block block, Id from, Id to) {
  for (const Inst phi : block.phis()) {
    for (uint32_t word = 1; word < phi.size(); word += 2) {
      if (phi[word] == from) module.set_operand(phi, word, to);
    }
  }
}

void rename_in_successors(Module& module, Block block, Id from) {
  for (const Block successor : block.successors()) rename_predecessor(module, successor, from, block.id());
}

bool can_be_merged(const State& state, Type type) {
  if (!type.is_pointer()) return state.analyses.traits(type).is_data();
  return type.storage_class() == spv::StorageClassPhysicalStorageBuffer ||
         state.module.has_capability(spv::CapabilityAddresses);
}

void retarget(Module& module, Inst branch, Id from, Id to) {
  for_each_target_word(branch, [&](uint32_t word) {
    if (branch[word] == from) module.set_operand(branch, word, to);
  });
}

Block split_before(State& state, Inst first, Id label) {
  Module& module = state.module;
  const Block head = first.block();
  const Block tail = module.add_block_after(head, label);
  for (const Inst inst : Chain<Inst>(first)) module.move(inst, Position::end_of(tail));
  Builder(module, head).branch(label);
  rename_in_successors(module, tail, head.id());
  if (state.facts.is_dead(head)) state.facts.dead_blocks.insert(label);
  return tail;
}

}  // namespace morph
