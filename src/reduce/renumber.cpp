#include "reduce/renumber.h"

#include <algorithm>
#include <unordered_map>

#include "ir/module.h"

namespace morph::reduce {

namespace {

constexpr Word kAssemblerAsGenerator = 7U << 16;

}  // namespace

Words renumbered(const Words& module) {
  const Module parsed(module);
  std::unordered_map<Id, Id> numbers;
  const auto renumber = [&](Word& id) { id = numbers.emplace(id, numbers.size() + 1).first->second; };
  Words words = module;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const Word opcode = words[at] & spv::OpCodeMask;
    const OpInfo* info = op_info(opcode);
    if (info == nullptr) return module;
    const auto inst = std::span(words).subspan(at, words[at] >> spv::WordCountShift);
    const size_t heading = 1 + (info->has_type ? 1U : 0U) + (info->has_result ? 1U : 0U);
    const auto operands = inst.subspan(heading);

    OperandContext context;
    if (opcode == spv::OpSwitch && parsed.type_of(operands[0]).width() > 32) context.case_words = 2;
    if (!operands.empty()) context.set = parsed.instruction_set(operands[0]);
    std::vector<Role> roles(operands.size());
    if (!classify_operands(opcode, operands, context, roles) || std::ranges::count(roles, Role::Unknown) != 0) {
      return module;
    }
    std::ranges::for_each(inst.subspan(1, heading - 1), renumber);
    for (size_t word = 0; word < operands.size(); ++word) {
      if (roles[word] == Role::Id || roles[word] == Role::FixedId) renumber(operands[word]);
    }
  }
  words[2] = kAssemblerAsGenerator;
  words[3] = static_cast<Word>(numbers.size() + 1);
  return words;
}

}  // namespace morph::reduce
