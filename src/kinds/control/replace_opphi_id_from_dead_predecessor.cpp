#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "kinds/flow_parts/untaken_edge.h"

namespace morph::kinds::replace_opphi_id_from_dead_predecessor {
namespace {

using Step = pb::TransformationReplaceOpPhiIdFromDeadPredecessor;

Checked<Use> check(const State& state, const Step& step) {
  const Inst phi = state.module.def(step.opphi_id());
  REQUIRE(phi.is(spv::OpPhi), "not_a_phi");
  const Block from = state.module.block(step.pred_label_id());
  REQUIRE(from, "no_such_block");
  REQUIRE(state.facts.is_dead(from), "block_is_not_dead");
  REQUIRE_OK(check_incoming(state, phi.type(), step.replacement_id(), from));
  for (uint32_t word = 0; word < phi.size(); word += 2) {
    if (phi[word + 1] == from.id()) return Use(phi, word);
  }
  return Refusal{"not_a_predecessor"};
}

void apply(State& state, const Step& step, const Use& use) {
  state.module.set_operand(use.inst(), use.word(), step.replacement_id());
}

void propose(Proposer& p) {
  const Block from = p.any_dead_block();
  const Inst phi = p.any_use(from.id()).inst();
  if (!from || !phi.is(spv::OpPhi)) return;
  Step step;
  step.set_opphi_id(phi.id());
  step.set_pred_label_id(from.id());
  step.set_replacement_id(any_filler(p, from, phi.type()));
  if (step.replacement_id() != incoming_value(phi, from.id())) p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Changes the value that a phi takes from a dead block.",
    .why_safe = "Control never comes from that block.",
    .sentence = "Makes the phi {%opphi_id} take {%replacement_id} from the dead block {%pred_label_id}.",
    .propose = propose,
    .weight = 16,
});

}  // namespace morph::kinds::replace_opphi_id_from_dead_predecessor
