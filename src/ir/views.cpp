#include "ir/module.h"
#include "ir/opcodes.h"

namespace morph {

Words Inst::operands(size_t first_word) const {
  if (first_word >= size()) return {};
  const auto words = module_->operands_of(row()).subspan(first_word);
  return {words.begin(), words.end()};
}

uint32_t Inst::word_of_operand(uint32_t operand) const {
  uint32_t word = 0;
  for (uint32_t seen = 0; word < size(); ++word) {
    if (role(word) != Role::LiteralTail && seen++ == operand) break;
  }
  return word;
}

uint32_t Inst::operand_of_word(uint32_t word) const {
  uint32_t operand = 0;
  for (uint32_t i = 0; i < word && i < size(); ++i) operand += role(i) != Role::LiteralTail ? 1U : 0U;
  return operand;
}

Inst Block::first_non_phi() const {
  const std::vector<Inst> all = phis();
  return all.empty() ? first() : all.back().next();
}

std::vector<Inst> Block::phis() const {
  std::vector<Inst> found;
  // Debug instructions of the older sets may stand among them.
  for (Inst inst = first(); inst.is(spv::OpPhi) || is_debug_info(inst); inst = inst.next()) {
    if (inst.is(spv::OpPhi)) found.push_back(inst);
  }
  return found;
}

std::vector<Block> Block::successors() const {
  std::vector<Block> found;
  const Inst branch = terminator();
  for_each_target_word(branch, [&](uint32_t word) { found.push_back(branch.def(word).block()); });
  return found;
}

std::vector<Inst> Function::parameters() const {
  std::vector<Inst> found;
  for (const Inst header : Chain<Inst>(inst())) {
    if (header.is(spv::OpFunctionParameter)) found.push_back(header);
  }
  return found;
}

}  // namespace morph
