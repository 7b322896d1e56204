#include <algorithm>

#include "analysis/arithmetic_rules.h"
#include "edit/declarations/stages.h"
#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_spec_constant_op {
namespace {

using Step = pb::TransformationAddSpecConstantOp;

Words words_of(const Step& step) {
  Words words;
  for (const pb::InstructionOperand& operand : step.operand()) {
    words.insert(words.end(), operand.operand_data().begin(), operand.operand_data().end());
  }
  return words;
}

// Whether the operation is one that every shader may specialise, with operands that give a result of that type.
bool is_well_typed(const Module& module, spv::Op opcode, Type result, const Words& words) {
  const auto type = [&](size_t word) {
    const Inst operand = module.def(word < words.size() ? words[word] : 0);
    return is_constant(operand) || is_spec_constant(operand) ? operand.type() : Type();
  };
  const auto path = [&](size_t first) { return std::span(words).subspan(std::min(first, words.size())); };
  switch (opcode) {
    case spv::OpSNegate:
    case spv::OpNot:
    case spv::OpSConvert:
    case spv::OpLogicalNot:
      return words.size() == 1 && is_typed_integer_or_logic(opcode, result, type(0), type(0));
    case spv::OpSelect:
      return words.size() == 3 && (result.is_scalar() || result.is_vector()) && type(0).scalar().is_bool() &&
             type(0).lanes() == result.lanes() && type(1) == result && type(2) == result;
    case spv::OpCompositeExtract:
      return words.size() >= 2 && type(0).part_at(path(1)) == result;
    case spv::OpCompositeInsert:
      return words.size() >= 3 && type(0) && type(1) == result && result.part_at(path(2)) == type(0);
    case spv::OpVectorShuffle:
      return result.is_vector() && words.size() == 2 + result.lanes() && type(0).is_vector() && type(1).is_vector() &&
             type(0).part() == result.part() && type(1).part() == result.part() &&
             std::ranges::max(path(2)) < type(0).lanes() + type(1).lanes();
    default:
      return words.size() == 2 && is_typed_integer_or_logic(opcode, result, type(0), type(1));
  }
}

Checked<> check(const State& state, const Step& step) {
  const Type type = state.module.type(step.type_id());
  REQUIRE_OK(check_material(state, type));
  REQUIRE(is_well_typed(state.module, to_opcode(step.opcode()), type, words_of(step)), "wrong_operands");
  for (const Word word : words_of(step)) {
    const Inst operand = state.module.def(word);
    REQUIRE_SAFE_SINCE(1, !(is_constant(operand) || is_spec_constant(operand)) || is_usable_in_every_stage(operand),
                       "value_cannot_gain_uses");
  }
  return Nothing{};
}

void apply(State& state, const Step& step) {
  Words words = words_of(step);
  words.insert(words.begin(), step.opcode());
  state.module.declare(spv::OpSpecConstantOp, step.type_id(), step.fresh_id(), words);
}

// Only operations that are defined for all operands, since any step may go on to use the result.
void propose(Proposer& p) {
  const auto usable = [&](Inst inst) {
    return inst.type().is_int() && p.state.analyses.traits(inst.type()).is_material() && !p.facts.is_irrelevant(inst);
  };
  const Inst left = p.any_inst({spv::OpConstant, spv::OpSpecConstant, spv::OpSpecConstantOp}, usable);
  const Inst right = p.any_inst({spv::OpConstant, spv::OpSpecConstant},
                                [&](Inst inst) { return usable(inst) && holds_same_bits(inst.type(), left.type()); });
  if (!right) return;
  Step step;
  step.set_opcode(p.random.pick({spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpBitwiseOr, spv::OpBitwiseXor,
                                 spv::OpBitwiseAnd, spv::OpULessThan}));
  step.set_type_id(step.opcode() == spv::OpULessThan ? p.need_bool_type() : left.type_id());
  for (const Inst value : {left, right}) {
    pb::InstructionOperand* operand = step.add_operand();
    operand->set_operand_type(kIdOperandType);
    operand->add_operand_data(value.id());
  }
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a specialisation constant that an operation computes.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, a specialisation constant that {op:opcode} computes.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_spec_constant_op
