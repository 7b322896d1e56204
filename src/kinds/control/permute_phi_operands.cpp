#include <algorithm>
#include <numeric>

#include "kinds/proposer.h"

namespace morph::kinds::permute_phi_operands {
namespace {

using Step = pb::TransformationPermutePhiOperands;

Words unpermuted(Inst phi) {
  Words order(phi.size() / 2);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst phi = state.module.def(step.result_id());
  REQUIRE(phi.is(spv::OpPhi), "not_a_phi");
  Words sorted = to_words(step.permutation());
  std::ranges::sort(sorted);
  REQUIRE(sorted == unpermuted(phi), "not_a_permutation");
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
  Words order = unpermuted(phi);
  p.random.shuffle(order);
  if (std::ranges::is_sorted(order)) std::ranges::reverse(order);
  Step step;
  step.set_result_id(phi.id());
  step.mutable_permutation()->Add(order.begin(), order.end());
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
