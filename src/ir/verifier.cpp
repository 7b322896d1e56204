#include "ir/verifier.h"

#include <fmt/format.h>

#include <algorithm>

namespace morph {
namespace {

std::vector<Inst> all_instructions(const Module& module) {
  std::vector<Inst> all;
  for (uint32_t index = 1; index < module.inst_rows(); ++index) {
    const Inst inst(&module, InstHandle{index});
    if (!inst.is_erased()) all.push_back(inst);
  }
  return all;
}

const char* instruction_fault(const Module& module, Inst inst) {
  if (inst.id() != 0 && module.def(inst.id()) != inst) return "is not the definition of its id";
  if (inst.id() >= module.bound()) return "is outside the bound";
  if (inst.next() && (inst.next().previous() != inst || !inst.precedes(inst.next()))) return "is out of order";
  if (inst.next() && inst.next().block() != inst.block()) return "is in the wrong block";
  if (inst.is_global() && (Type(inst) || inst.is(spv::OpConstant, spv::OpConstantComposite))) {
    if (std::ranges::count(module.declarations(inst.opcode(), inst.type_id(), inst.operands()), inst) != 1) {
      return "is not found by hash";
    }
  }
  return nullptr;
}

std::optional<std::string> use_list_error(const Module& module, const std::vector<Inst>& all) {
  std::vector<uint32_t> mentions(module.bound());
  for (const Inst inst : all) {
    for (uint32_t word = 0; word < inst.size(); ++word) {
      if (inst.is_id(word) && inst[word] >= module.bound()) return fmt::format("%{} is outside the bound", inst[word]);
      if (inst.is_id(word)) ++mentions[inst[word]];
    }
  }
  for (Id id = 1; id < module.bound(); ++id) {
    for (const Use use : module.uses(id)) {
      if (use.inst().is_erased() || use.id() != id) return fmt::format("%{} has a stale use", id);
      if (use.inst().is_id(use.word())) --mentions[id];
    }
    if (mentions[id] != 0) return fmt::format("%{} has a use that is not listed", id);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> verification_error(const Module& module) {
  const std::vector<Inst> all = all_instructions(module);
  if (all.size() != module.size()) return "the instruction count is wrong";
  for (const Inst inst : all) {
    if (const char* fault = instruction_fault(module, inst)) {
      return fmt::format("{} %{} {}", op_name(inst.opcode()), inst.id(), fault);
    }
  }
  for (const Function function : module.functions()) {
    uint32_t count = 0;
    for (const Block block : function.blocks()) {
      ++count;
      if (block.function() != function || (block.next() && !block.precedes(block.next()))) {
        return fmt::format("block %{} is out of place", block.id());
      }
    }
    if (count != function.block_count()) return fmt::format("function %{} miscounts its blocks", function.id());
  }
  return use_list_error(module, all);
}

}  // namespace morph
