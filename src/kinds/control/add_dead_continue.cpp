#include "analysis/edges.h"
#include "kinds/control/dead_edge.h"

namespace morph::kinds::add_dead_continue {
namespace {

using Step = pb::TransformationAddDeadContinue;

Checked<DeadEdge> check(const State& state, const Step& step) {
  const Block from = state.module.block(step.from_block());
  REQUIRE(from, "no_such_block");
  const DeadEdge edge{from, continue_target_from(state.analyses.flow(from), from), step.continue_condition_value(),
                      to_words(step.phi_id())};
  REQUIRE(edge.to, "not_in_a_loop_body");
  REQUIRE_OK(check_dead_edge(state, edge));
  return edge;
}

void apply(State& state, const Step& /*step*/, const DeadEdge& edge) { add_dead_edge(state, edge); }

void propose(Proposer& p) {
  const Block from = any_plain_branch(p);
  if (!from) return;
  const auto edge = prepare_dead_edge(p, from, continue_target_from(p.state.analyses.flow(from), from));
  if (!edge) return;
  Step step;
  step.set_from_block(from.id());
  step.set_continue_condition_value(edge->condition);
  assign(step.mutable_phi_id(), edge->phi_values);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Adds a jump to a loop's continue target that is never taken.",
    .why_safe = "A constant condition always picks the old target.",
    .sentence = "Adds a continue from {%from_block} that is never taken.",
    .propose = propose,
    .weight = 25,
    .follow_ups = "compare_fixed_value replace_boolean_constant_with_constant_binary swap_conditional_branch_operands "
                  "add_opphi_synonym",
});

}  // namespace morph::kinds::add_dead_continue
