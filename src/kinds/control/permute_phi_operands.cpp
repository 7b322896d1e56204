#include "kinds/value_parts/permutation.h"

namespace morph::kinds::permute_phi_operands {
namespace {

using Step = pb::TransformationPermutePhiOperands;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst phi = state.module.def(step.result_id());
  REQUIRE(phi.is(spv::OpPhi), "not_a_phi");
  REQUIRE_OK(check_permutation(step.permutation(), phi.size() / 2));
  return phi;
}

void apply(State& state, const Step& step, const Inst& phi) {
  Words operands;
  for (const size_t pair : step.permutation()) operands.insert(operands.end(), {phi[2 * pair], phi[2 * pair + 1]});
  state.module.rewrite(phi, spv::OpPhi, operands);
}

void propose(Proposer& p) {
  const Inst phi = p.any_inst({spv::OpPhi}, [](Inst inst) { return inst.size() > 2; });
  if (!phi) return;
  Step step;
  step.set_result_id(phi.id());
  assign(step.mutable_permutation(), any_permutation(p, phi.size() / 2));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Reorders the operand pairs of a phi.",
    .why_safe = "Each value keeps its predecessor.",
    .sentence = "Reorders the operands of the phi {%result_id}.",
    .propose = propose,
    .weight = 6,
});

}  // namespace morph::kinds::permute_phi_operands
