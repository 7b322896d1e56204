#include "kinds/proposer.h"

namespace morph::kinds::swap_conditional_branch_operands {
namespace {

using Step = pb::TransformationSwapConditionalBranchOperands;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst branch = find_inst(state.module, step.instruction_descriptor());
  REQUIRE(branch, "no_such_instruction");
  REQUIRE(branch.is(spv::OpBranchConditional), "wrong_opcode");
  return branch;
}

void apply(State& state, const Step& step, const Inst& branch) {
  Builder(state.module, Position::before_exit(branch.block()))
      .value(spv::OpLogicalNot, branch.def(0).type_id(), step.fresh_id(), {branch[0]});
  Words operands = {step.fresh_id(), branch[2], branch[1]};
  const bool has_weights = branch.size() > operands.size();
  if (has_weights) operands.insert(operands.end(), {branch[4], branch[3]});
  state.module.rewrite(branch, spv::OpBranchConditional, operands);
}

void propose(Proposer& p) {
  const Inst branch = p.any_inst({spv::OpBranchConditional});
  if (!branch) return;
  Step step;
  *step.mutable_instruction_descriptor() = describe(branch);
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Negates a branch's condition and swaps its targets.",
    .why_safe = "The two changes cancel.",
    .sentence = "Swaps the targets of {instruction_descriptor}, which now tests the negation {%fresh_id}.",
    .propose = propose,
    .weight = 8,
});

}  // namespace morph::kinds::swap_conditional_branch_operands
