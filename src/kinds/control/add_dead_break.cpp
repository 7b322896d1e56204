#include <algorithm>

#include "analysis/edges.h"
#include "kinds/control/dead_edge.h"

namespace morph::kinds::add_dead_break {
namespace {

using Step = pb::TransformationAddDeadBreak;

Checked<DeadEdge> check(const State& state, const Step& step) {
  const DeadEdge edge{state.module.block(step.from_block()), state.module.block(step.to_block()),
                      step.break_condition_value(), to_words(step.phi_id())};
  REQUIRE(edge.from && edge.to, "no_such_block");
  REQUIRE(std::ranges::count(break_targets(state.analyses.flow(edge.from), edge.from), edge.to) != 0,
          "not_a_structured_break");
  REQUIRE_OK(check_dead_edge(state, edge));
  return edge;
}

void apply(State& state, const Step& /*step*/, const DeadEdge& edge) { add_dead_edge(state, edge); }

void propose(Proposer& p) {
  const Block from = any_plain_branch(p);
  if (!from) return;
  const std::vector<Block> targets = break_targets(p.state.analyses.flow(from), from);
  if (targets.empty()) return;
  const auto edge = prepare_dead_edge(p, from, p.random.pick(targets));
  if (!edge) return;
  Step step;
  step.set_from_block(from.id());
  step.set_to_block(edge->to.id());
  step.set_break_condition_value(edge->condition);
  assign(step.mutable_phi_id(), edge->phi_values);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Adds a break out of a selection, a switch or a loop that is never taken.",
    .why_safe = "A constant condition always picks the old target.",
    .sentence = "Adds a break from {%from_block} to {%to_block} that is never taken.",
    .propose = propose,
    .weight = 30,
    .follow_ups = "compare_fixed_value replace_boolean_constant_with_constant_binary swap_conditional_branch_operands "
                  "add_opphi_synonym",
});

}  // namespace morph::kinds::add_dead_break
