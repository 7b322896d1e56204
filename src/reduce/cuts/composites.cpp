// Cuts that narrow composite types.

#include <algorithm>
#include <set>

#include "ir/constants.h"
#include "ir/found_or_declared.h"
#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"

namespace morph::reduce {
namespace {

// One index of an access chain, an extract or an insert.
struct IndexStep {
  uint32_t word = 0;
  Type container;
  // For a struct.
  uint32_t member = 0;
};

std::vector<IndexStep> index_steps_of(Inst inst) {
  const bool is_chain = is_access_chain(inst);
  if (!is_chain && !inst.is(spv::OpCompositeExtract, spv::OpCompositeInsert)) return {};
  const bool has_two_heads = inst.is(spv::OpCompositeInsert, spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain);
  Type type = is_chain ? inst.def(0).type().pointee() : inst.def(has_two_heads ? 1 : 0).type();
  std::vector<IndexStep> steps;
  for (uint32_t word = has_two_heads ? 2 : 1; word < inst.size(); ++word) {
    steps.push_back({word, type, is_chain ? index_value(inst.def(word)).value_or(0) : inst[word]});
    type = type.part(steps.back().member);
  }
  return steps;
}

bool lists_parts(Inst inst) {
  return inst.is(spv::OpCompositeConstruct, spv::OpConstantComposite, spv::OpSpecConstantComposite);
}

void drop_word(Module& module, Inst inst, uint32_t word) {
  Words operands = inst.operands();
  operands.erase(operands.begin() + word);
  module.rewrite(inst, inst.opcode(), operands);
}

Cuts list_unused_members(const Scene& scene) {
  std::set<std::pair<Id, uint32_t>> used;
  for (const Inst inst : scene.code) {
    for (const IndexStep& step : index_steps_of(inst)) used.emplace(step.container.id(), step.member);
  }
  Cuts cuts;
  for (const Inst inst : scene.declarations) {
    for (uint32_t member = 0; inst.is(spv::OpTypeStruct) && member < inst.size(); ++member) {
      if (!used.contains({inst.id(), member})) cuts.push_back({inst, member});
    }
  }
  return cuts;
}

void renumber_member_uses(Module& module, Inst inst, Inst structure, uint32_t dropped) {
  for (const IndexStep& step : index_steps_of(inst)) {
    if (step.container != structure || step.member <= dropped) continue;
    const Type index = inst.def(step.word).type();
    module.set_operand(inst, step.word,
                       is_access_chain(inst) ? found_or_declared(module, spv::OpConstant, index.id(),
                                                                 constant_words(index, step.member - 1))
                                             : step.member - 1);
  }
}

void drop_member(Draft& draft, Inst structure, uint64_t choice) {
  Module& module = draft.module;
  const auto member = static_cast<uint32_t>(choice);
  if (structure.size() == 1) return;
  for (const Inst inst : instructions_of(module)) {
    renumber_member_uses(module, inst, structure, member);
    if (lists_parts(inst) && inst.type_id() == structure.id()) drop_word(module, inst, member);
    const bool names_member =
        inst.is(spv::OpMemberName, spv::OpMemberDecorate, spv::OpMemberDecorateString, spv::OpArrayLength);
    const Inst whole = inst.is(spv::OpArrayLength) ? inst.def(0).type().pointee() : inst.def(0);
    if (!names_member || whole != structure || inst[1] < member) continue;
    if (inst[1] == member) {
      module.erase(inst);
    } else {
      module.set_operand(inst, 1, inst[1] - 1);
    }
  }
  drop_word(module, structure, member);
}

// The choice is which part is kept where a value is put together. That matters only to a result.
Cuts list_collapsible_types(const Scene& scene) {
  Cuts cuts;
  for (const Inst inst : scene.declarations) {
    const bool has_one_part_type =
        inst.is(spv::OpTypeVector, spv::OpTypeMatrix, spv::OpTypeArray, spv::OpTypeRuntimeArray) ||
        (inst.is(spv::OpTypeStruct) && inst.size() == 1);
    if (!has_one_part_type) continue;
    for (uint32_t part = scene.runs() ? Type(inst).lanes() : 1; part-- > 0;) cuts.push_back({inst, part});
  }
  return cuts;
}

// Fits the instruction to a module in which `type` is its own first part. Whether it comes down to an operand.
bool collapse_in(Module& module, Inst inst, Type type) {
  const std::vector<IndexStep> steps = index_steps_of(inst);
  size_t dropped = 0;
  for (const IndexStep& step : steps) {
    if (step.container == type) drop_word(module, inst, step.word - static_cast<uint32_t>(dropped++));
  }
  const bool takes_it = inst.is_id(0) && inst.def(0).type() == type;
  const bool has_no_index_left = dropped != 0 && dropped == steps.size();
  if (has_no_index_left || (takes_it && inst.is(spv::OpAny, spv::OpAll, spv::OpVectorExtractDynamic))) return true;
  if (inst.type() == type && (lists_parts(inst) || inst.is(spv::OpVectorShuffle))) return true;
  if (takes_it && inst.is(spv::OpVectorTimesScalar, spv::OpDot)) module.rewrite(inst, spv::OpFMul, inst.operands());
  return false;
}

void collapse_type(Draft& draft, Inst declaration, uint64_t part) {
  const Type type(declaration);
  // Replaced only at the end, since each instruction is read by the types of its operands.
  std::vector<Inst> redundant;
  for (const Inst inst : instructions_of(draft.module)) {
    if (collapse_in(draft.module, inst, type)) redundant.push_back(inst);
  }
  for (const Inst inst : redundant) {
    draft.replace(inst, inst[lists_parts(inst) && part < inst.size() ? part : 0]);
    draft.module.erase(inst);
  }
  draft.replace_type(type, type.part(0));
}

}  // namespace

const Reduction kDropMembers = {list_unused_members, drop_member};
const Reduction kCollapseComposites = {list_collapsible_types, collapse_type};

}  // namespace morph::reduce
