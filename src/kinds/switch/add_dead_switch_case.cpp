#include "analysis/edges.h"
#include "kinds/flow_parts/selector.h"
#include "kinds/flow_parts/untaken_edge.h"

namespace morph::kinds::add_dead_switch_case {
namespace {

using Step = pb::TransformationAddDeadSwitchCase;

Refusal check_successor(const State& state, const Switch& choice, Block successor) {
  if (choice.has_case_at(successor)) return check_fall_into(state, choice, successor);
  REQUIRE(successor == choice.header.merge_block(), "not_a_case");
  const ControlFlow& flow = state.analyses.flow(successor);
  REQUIRE(flow.reachable(successor), "block_is_unreachable");
  REQUIRE(!edge_bypasses_definition(flow, choice.header, successor), "edge_bypasses_definition");
  return {};
}

Checked<Switch> check(const State& state, const Step& step) {
  Checked<Switch> found = find_switch(state, state.module.block(step.block_id()));
  REQUIRE_OK(found.refusal);
  const Block successor = state.module.block(step.successor_id());
  REQUIRE_OK(check_never_selected(state, found.plan, step.literal()));
  REQUIRE_OK(check_successor(state, found.plan, successor));
  REQUIRE_OK(check_untaken_values(state, found.plan.header, successor, to_words(step.phi_ids())));
  return found;
}

void apply(State& state, const Step& step, const Switch& found) {
  Module& module = state.module;
  const Block successor = module.block(step.successor_id());
  const Block added = module.add_block_after(successor.previous(), step.fresh_id());
  Builder(module, added).branch(successor.id());
  add_untaken_values(module, added, successor, to_words(step.phi_ids()));
  state.facts.dead_blocks.insert(added.id());
  Switch choice = found;
  choice.insert_before(successor, {step.literal(), added});
  choice.write(module);
}

void propose(Proposer& p) {
  const UnusedLiteral unused = any_unused_literal(p);
  const Block header = unused.choice.header;
  if (!header || !p.has_room_for_blocks(header.function())) return;
  const Block successor = p.random.coin() ? header.merge_block() : p.random.pick(header.successors());
  if (check_successor(p.state, unused.choice, successor)) return;
  Step step;
  step.set_block_id(header.id());
  step.set_literal(unused.literal);
  step.set_successor_id(successor.id());
  pick_untaken_values(p, header, successor, step.mutable_phi_ids());
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Adds an empty case that never runs, and that breaks or falls through into another.",
    .why_safe = "The selector is known never to have its literal.",
    .sentence =
        "Adds the dead case {%fresh_id} for {literal} to the switch at {%block_id}; it leads to {%successor_id}.",
    .propose = propose,
    .follow_ups = "add_dead_switch_case function_call store replace_branch_from_dead_block_with_exit add_dead_continue "
                  "replace_opphi_id_from_dead_predecessor",
});

}  // namespace morph::kinds::add_dead_switch_case
