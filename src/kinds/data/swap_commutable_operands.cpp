#include "kinds/proposer.h"

namespace morph::kinds::swap_commutable_operands {
namespace {

using Step = pb::TransformationSwapCommutableOperands;

bool commutes(Inst inst) {
  return inst.is(spv::OpIAdd, spv::OpIMul, spv::OpFAdd, spv::OpFMul, spv::OpDot, spv::OpIAddCarry, spv::OpUMulExtended,
                 spv::OpSMulExtended, spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpBitwiseAnd, spv::OpLogicalOr,
                 spv::OpLogicalAnd, spv::OpLogicalEqual, spv::OpLogicalNotEqual, spv::OpIEqual, spv::OpINotEqual,
                 spv::OpFOrdEqual, spv::OpFOrdNotEqual, spv::OpFUnordEqual, spv::OpFUnordNotEqual);
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst inst = find_inst(state.module, step.instruction_descriptor());
  REQUIRE(inst, "no_such_instruction");
  REQUIRE(commutes(inst), "wrong_opcode");
  return inst;
}

void apply(State& state, const Step& /*step*/, const Inst& inst) {
  state.module.rewrite(inst, inst.opcode(), {inst[1], inst[0]});
}

void propose(Proposer& p) {
  const Inst inst = p.any_inst([](Inst candidate) { return commutes(candidate) && candidate[0] != candidate[1]; });
  if (!inst) return;
  Step step;
  *step.mutable_instruction_descriptor() = describe(inst);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Swaps the operands of a commutative operation.",
    .why_safe = "Their order does not matter.",
    .sentence = "Swaps the operands of {instruction_descriptor}.",
    .propose = propose,
    .weight = 10,
});

}  // namespace morph::kinds::swap_commutable_operands
