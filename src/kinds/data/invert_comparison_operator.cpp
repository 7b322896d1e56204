#include "ir/annotations.h"
#include "kinds/proposer.h"

namespace morph::kinds::invert_comparison_operator {
namespace {

using Step = pb::TransformationInvertComparisonOperator;

// The opposite of an ordered comparison is unordered, so that NaN gives the same result.
constexpr std::pair<spv::Op, spv::Op> kOpposites[] = {
    {spv::OpIEqual, spv::OpINotEqual},
    {spv::OpULessThan, spv::OpUGreaterThanEqual},
    {spv::OpSLessThan, spv::OpSGreaterThanEqual},
    {spv::OpUGreaterThan, spv::OpULessThanEqual},
    {spv::OpSGreaterThan, spv::OpSLessThanEqual},
    {spv::OpFOrdEqual, spv::OpFUnordNotEqual},
    {spv::OpFOrdNotEqual, spv::OpFUnordEqual},
    {spv::OpFOrdLessThan, spv::OpFUnordGreaterThanEqual},
    {spv::OpFOrdGreaterThan, spv::OpFUnordLessThanEqual},
    {spv::OpFOrdLessThanEqual, spv::OpFUnordGreaterThan},
    {spv::OpFOrdGreaterThanEqual, spv::OpFUnordLessThan},
};

// OpNop for anything but a comparison.
spv::Op opposite_of(Inst inst) {
  for (const auto& [one, other] : kOpposites) {
    if (inst.is(one, other)) return inst.is(one) ? other : one;
  }
  return spv::OpNop;
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst inst = state.module.def(step.operator_id());
  REQUIRE(inst.block() && opposite_of(inst) != spv::OpNop, "wrong_opcode");
  REQUIRE_SAFE(!decoration(state.module, inst.id(), spv::DecorationFPFastMathMode), "float_mode_decorated");
  return inst;
}

void apply(State& state, const Step& step, const Inst& inst) {
  Builder(state.module, inst).value(opposite_of(inst), inst.type_id(), step.fresh_id(), inst.operands());
  copy_decorations(state.module, inst.id(), step.fresh_id());
  state.module.rewrite(inst, spv::OpLogicalNot, {step.fresh_id()});
}

void propose(Proposer& p) {
  const Inst inst = p.any_inst([](Inst candidate) { return opposite_of(candidate) != spv::OpNop; });
  if (!inst) return;
  Step step;
  step.set_operator_id(inst.id());
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Replaces a comparison by the negation of its opposite, as a < b by !(a >= b).",
    .why_safe = "The two agree for all operands, NaN included.",
    .sentence = "Turns {%operator_id} into the negation of its opposite, {%fresh_id}.",
    .propose = propose,
    .weight = 10,
    .follow_ups = "swap_conditional_branch_operands equation_instruction",
});

}  // namespace morph::kinds::invert_comparison_operator
