#include "kinds/proposer.h"

namespace morph::kinds::adjust_branch_weights {
namespace {

using Step = pb::TransformationAdjustBranchWeights;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst branch = find_inst(state.module, step.instruction_descriptor());
  REQUIRE(branch, "no_such_instruction");
  REQUIRE(branch.is(spv::OpBranchConditional), "wrong_opcode");
  const uint64_t sum = uint64_t{step.branch_weights().first()} + step.branch_weights().second();
  REQUIRE(sum != 0 && sum <= UINT32_MAX, "weights_out_of_range");
  return branch;
}

void apply(State& state, const Step& step, const Inst& branch) {
  state.module.rewrite(
      branch, spv::OpBranchConditional,
      {branch[0], branch[1], branch[2], step.branch_weights().first(), step.branch_weights().second()});
}

void propose(Proposer& p) {
  const Inst branch = p.any_inst({spv::OpBranchConditional});
  if (!branch) return;
  const uint32_t sum = p.random.pick({1U, 2U, 100U, 1U << 31, UINT32_MAX});
  const uint32_t if_true = p.random.between(0, sum);
  Step step;
  *step.mutable_instruction_descriptor() = describe(branch);
  step.mutable_branch_weights()->set_first(if_true);
  step.mutable_branch_weights()->set_second(sum - if_true);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Gives a conditional branch new weights.",
    .why_safe = "They are only hints.",
    .sentence = "Changes the weights of {instruction_descriptor}.",
    .propose = propose,
    .weight = 3,
});

}  // namespace morph::kinds::adjust_branch_weights
