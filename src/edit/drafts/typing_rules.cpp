#include "edit/drafts/typing_rules.h"

#include <algorithm>

#include "analysis/arithmetic_rules.h"
#include "edit/flow/early_terminators.h"
#include "ir/constants.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

bool is_plain(const Draft& draft, Type type) {
  if (type.storage_class() == spv::StorageClassFunction || type.storage_class() == spv::StorageClassPrivate) {
    type = type.pointee();
  }
  return draft.traits(type).is_material();
}

// Labels, callees, function types and instruction sets are for the instruction's own rule.
bool names_plain_values(const Draft& draft, Inst inst) {
  const bool may_be_void = inst.is(spv::OpFunction, spv::OpFunctionCall);
  if (inst.type() && !(may_be_void && inst.type().is_void()) && !is_plain(draft, inst.type())) return false;
  if (inst.is(spv::OpFunction)) return true;
  for (uint32_t word = inst.is(spv::OpFunctionCall, spv::OpExtInst) ? 1 : 0; word < inst.size(); ++word) {
    const Inst operand = inst.def(word);
    if (!inst.is_id(word) || operand.is(spv::OpLabel)) continue;
    if (!is_value(operand) || !is_plain(draft, operand.type())) return false;
  }
  return true;
}

// Of the two hints that such a mask starts with, one may be given.
bool is_one_hint(Word mask) { return mask < 3; }

bool matches_function_type(Function function) {
  Words expected = {function.inst().type_id()};
  for (const Inst parameter : function.parameters()) expected.push_back(parameter.type_id());
  const Inst type = function.inst().def(1);
  return type.is(spv::OpTypeFunction) && type.operands() == expected && !function.return_type().is_pointer();
}

bool matches_callee(const Draft& draft, Inst call) {
  const Inst callee = draft.recipient.module.function(call[0]).inst();
  const Inst type = callee.def(1);
  if (!callee || callee.type_id() != call.type_id() || type.size() != call.size()) return false;
  for (uint32_t word = 1; word < call.size(); ++word) {
    const Inst argument = call.def(word);
    if (argument.type_id() != type[word]) return false;
    if (argument.type().is_pointer() && !argument.is(spv::OpVariable, spv::OpFunctionParameter)) return false;
  }
  return true;
}

bool is_typed_switch(Inst inst) {
  const Type selector = inst.def(0).type();
  if (!selector.is_int() || selector.width() != 32) return false;
  Words literals;
  for (uint32_t word = 2; word < inst.size(); word += 2) literals.push_back(inst[word]);
  std::ranges::sort(literals);
  return std::ranges::adjacent_find(literals) == literals.end();
}

bool is_typed_phi(Inst phi) {
  for (uint32_t word = 0; word < phi.size(); word += 2) {
    if (phi.def(word).type() != phi.type()) return false;
  }
  return !phi.type().is_pointer();
}

bool is_typed_chain(Inst chain) {
  const Type base = chain.def(0).type();
  Type type = base.pointee();
  for (uint32_t word = 1; word < chain.size(); ++word) {
    const Inst index = chain.def(word);
    if (!index.type().is_int() || !type.is_composite() || (is_constant(index) && !index_value(index))) return false;
    if (type.is_struct() && (!index.is(spv::OpConstant) || index.type().width() != 32)) return false;
    type = type.part(index_value(index).value_or(0));
  }
  return type && chain.type().pointee() == type && chain.type().storage_class() == base.storage_class();
}

bool is_typed_construction(Inst inst) {
  const Type result = inst.type();
  uint32_t parts = 0;
  for (uint32_t word = 0; word < inst.size(); ++word) {
    const Type part = inst.def(word).type();
    const bool spreads = result.is_vector() && part.is_vector();
    if ((spreads ? part.part() : part) != result.part(word)) return false;
    parts += spreads ? part.lanes() : 1;
  }
  return result.is_composite() && parts == result.part_count() && (inst.size() >= 2 || !result.is_vector());
}

bool is_typed_shuffle(Inst inst) {
  const Type result = inst.type();
  const Type first = inst.def(0).type();
  const Type second = inst.def(1).type();
  const auto is_lane = [&](Word lane) { return lane < first.lanes() + second.lanes() || lane == kUndefinedLane; };
  return result.is_vector() && first.is_vector() && second.is_vector() && first.part() == result.part() &&
         second.part() == result.part() && inst.size() == result.lanes() + 2 &&
         std::ranges::all_of(inst.operands(2), is_lane);
}

bool is_typed_select(const Draft& draft, Inst inst) {
  const Type result = inst.type();
  const Type condition = inst.def(0).type();
  if (!condition.scalar().is_bool() || result.is_pointer()) return false;
  const bool by_lane = condition.lanes() == result.lanes() && (result.is_scalar() || result.is_vector());
  const bool whole = condition.is_bool() && draft.recipient.module.version() >= spirv_version(1, 4);
  return (by_lane || whole) && inst.def(1).type() == result && inst.def(2).type() == result;
}

bool is_typed_variable(Inst inst) {
  const Inst initialiser = inst.def(1);
  return inst[0] == spv::StorageClassFunction && inst.type().storage_class() == spv::StorageClassFunction &&
         (inst.size() == 1 || (is_constant(initialiser) && initialiser.type() == inst.type().pointee()));
}

}  // namespace

bool is_well_typed(const Draft& draft, Inst inst) {
  if (!inst.is_understood() || !names_plain_values(draft, inst)) return false;
  const Module& recipient = draft.recipient.module;
  const Type result = inst.type();
  const Type first = inst.def(0).type();
  const Type second = inst.def(1).type();
  switch (inst.opcode()) {
    case spv::OpFunction:
      return is_one_hint(inst[0]) && matches_function_type(inst.function());
    case spv::OpFunctionParameter:
    case spv::OpLabel:
    case spv::OpBranch:
      return true;
    case spv::OpUnreachable:
    case spv::OpKill:
    case spv::OpTerminateInvocation:
      return has_early_terminator(recipient, inst.opcode());
    case spv::OpReturn:
      return inst.function().return_type().is_void();
    case spv::OpReturnValue:
      return first == inst.function().return_type();
    case spv::OpSelectionMerge:
      return is_one_hint(inst[1]);
    case spv::OpLoopMerge:
      return is_one_hint(inst[2]);
    case spv::OpBranchConditional:
      return first.is_bool() && inst.size() == 3 && (inst[1] != inst[2] || recipient.version() < spirv_version(1, 6));
    case spv::OpSwitch:
      return is_typed_switch(inst);
    case spv::OpPhi:
      return is_typed_phi(inst);
    case spv::OpFunctionCall:
      return matches_callee(draft, inst);
    case spv::OpVariable:
      return is_typed_variable(inst);
    case spv::OpLoad:
      return inst.size() == 1 && first.pointee() == result;
    case spv::OpStore:
      return inst.size() == 2 && first.pointee() == second;
    case spv::OpCopyMemory:
      return inst.size() == 2 && first.is_pointer() && first.pointee() == second.pointee();
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
      return is_typed_chain(inst);
    case spv::OpUndef:
      return !result.is_pointer();
    case spv::OpCopyObject:
      return first == result;
    case spv::OpSelect:
      return is_typed_select(draft, inst);
    case spv::OpCompositeConstruct:
      return is_typed_construction(inst);
    case spv::OpCompositeExtract:
      return inst.size() > 1 && first.part_at(inst.operands(1)) == result;
    case spv::OpCompositeInsert:
      return inst.size() > 2 && second == result && result.part_at(inst.operands(2)) == first;
    case spv::OpVectorShuffle:
      return is_typed_shuffle(inst);
    case spv::OpVectorExtractDynamic:
      return first.is_vector() && first.part() == result && second.is_int();
    case spv::OpVectorInsertDynamic:
      return first.is_vector() && first == result && first.part() == second && inst.def(2).type().is_int();
    case spv::OpQuantizeToF16:
    case spv::OpBitFieldInsert:
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract:
    case spv::OpBitReverse:
    case spv::OpDPdx:
    case spv::OpDPdy:
    case spv::OpFwidth:
      return !is_kernel(recipient) && is_typed_arithmetic(operation_of(inst));
    default:
      return is_typed_arithmetic(operation_of(inst));
  }
}

}  // namespace morph
