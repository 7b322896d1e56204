#include <algorithm>

#include "kinds/flow_parts/selector.h"
#include "kinds/flow_parts/stretch.h"
#include "kinds/flow_parts/untaken_edge.h"

// If the block begins a case, one of the literals that lead to it gets an empty case that falls through into it.
// If it is further down a case, it becomes a case of its own under a literal that is never selected.
namespace morph::kinds::add_case_fall_through {
namespace {

using Step = pb::TransformationAddCaseFallThrough;

struct Plan {
  Switch choice;
  // The case that the block is further down. Nothing if the block begins one.
  Block first_half;
};

// The empty case, if there is one.
Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

Refusal check_empty_case(const State& state, const Switch& choice, Block target, Word literal) {
  REQUIRE(choice.target_of(literal) == target, "literal_leads_elsewhere");
  REQUIRE(target == choice.default_target || choice.literals_of(target) > 1, "case_has_one_literal");
  return check_fall_into(state, choice, target);
}

// The place after the first run of literals that lead to the target, or the end.
auto end_of_literals(const Switch& choice, Block target) {
  return std::find_if(std::ranges::find(choice.cases, target, &SwitchCase::target), choice.cases.end(),
                      [&](const SwitchCase& entry) { return entry.target != target; });
}

// Gives the case that the block is in.
Checked<Block> check_second_half(const State& state, const Switch& choice, Block block) {
  const Block header = choice.header;
  const ControlFlow& flow = state.analyses.flow(header);
  REQUIRE(flow.enclosing_header(block) == header, "not_a_case");
  REQUIRE(flow.reachable(block), "block_is_unreachable");
  REQUIRE(!is_merge_or_continue_target(block), "block_is_merge_or_continue_target");
  REQUIRE(only_predecessor(block), "needs_one_predecessor");
  const std::vector<Block> targets = header.successors();
  const auto start = std::ranges::find_if(targets, [&](Block at) { return flow.structurally_dominates(at, block); });
  REQUIRE(start != targets.end(), "not_a_case");
  REQUIRE(keeps_to_itself(flow, header, *start) && keeps_to_itself(flow, header, block), "case_falls_through");
  // Whatever falls into the default would have to be listed before the new case.
  REQUIRE(*start != choice.default_target || !is_fallen_into(flow, header, *start), "case_is_fallen_into");
  REQUIRE(std::ranges::count(end_of_literals(choice, *start), choice.cases.end(), *start, &SwitchCase::target) == 0,
          "literals_are_not_adjacent");
  REQUIRE(!edge_bypasses_definition(flow, header, block), "edge_bypasses_definition");
  return *start;
}

Checked<Plan> check(const State& state, const Step& step) {
  Checked<Switch> found = find_switch(state, state.module.block(step.block_id()));
  REQUIRE_OK(found.refusal);
  Plan plan{std::move(found.plan), {}};
  const Block block = state.module.block(step.case_block_id());
  if (plan.choice.has_case_at(block)) {
    REQUIRE(!step.fresh_ids().empty(), "fresh_id_missing");
    REQUIRE_OK(check_empty_case(state, plan.choice, block, step.literal()));
  } else {
    const Checked<Block> start = check_second_half(state, plan.choice, block);
    REQUIRE_OK(start.refusal);
    REQUIRE_OK(check_never_selected(state, plan.choice, step.literal()));
    REQUIRE_OK(check_untaken_values(state, plan.choice.header, block, to_words(step.phi_ids())));
    plan.first_half = start.plan;
  }
  REQUIRE_OK(check_cases_may_regroup(state, plan.choice.header));
  return plan;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Switch choice = plan.choice;
  const Block block = state.module.block(step.case_block_id());
  if (plan.first_half) {
    add_untaken_values(state.module, choice.header, block, to_words(step.phi_ids()));
    choice.cases.insert(end_of_literals(choice, plan.first_half), {step.literal(), block});
  } else {
    std::erase_if(choice.cases, [&](const SwitchCase& entry) { return entry.literal == step.literal(); });
    choice.insert_before(block, {step.literal(), add_detour(state, choice.header, step.fresh_ids(0), block)});
  }
  choice.write(state.module);
}

void propose_empty_case(Proposer& p) {
  const Block header = p.any_inst({spv::OpSwitch}).block();
  const Checked<Switch> found = find_switch(p.state, header);
  if (found.refusal || !p.has_room_for_blocks(header.function())) return;
  const Switch& choice = found.plan;
  const bool is_listed = !choice.cases.empty() && p.random.percent(40);
  Step step;
  step.set_block_id(header.id());
  step.set_literal(is_listed ? p.random.pick(choice.cases).literal : any_literal_for(p, choice));
  step.set_case_block_id(choice.target_of(step.literal()).id());
  step.add_fresh_ids(p.fresh());
  p.submit(step);
}

// Few values are still in use after a store.
Inst any_statement_start(Proposer& p, Block block) {
  Inst picked = block.exit();
  uint32_t seen = 0;
  for (const Inst inst : block.insts()) {
    if (inst.is(spv::OpStore) && p.random.below(++seen) == 0) picked = inst.next();
  }
  return picked;
}

void propose_second_half(Proposer& p) {
  const UnusedLiteral unused = any_unused_literal(p);
  const Block header = unused.choice.header;
  if (!header || !p.has_room_for_blocks(header.function()) || check_cases_may_regroup(p.state, header)) return;
  const ControlFlow& flow = p.state.analyses.flow(header);
  std::vector<Block> blocks = blocks_in_construct(flow, header);
  std::erase_if(blocks, [&](Block block) { return flow.enclosing_header(block) != header || block.is_loop_header(); });
  if (blocks.empty()) return;
  Block block = p.random.pick(blocks);
  if (unused.choice.has_case_at(block) || header_merging_at(block)) {
    if (!keeps_to_itself(flow, header, block)) return;
    block = split_at(p, any_statement_start(p, block));
  }
  if (check_second_half(p.state, unused.choice, block).refusal) return;
  Step step;
  step.set_block_id(header.id());
  step.set_case_block_id(block.id());
  step.set_literal(unused.literal);
  pick_untaken_values(p, header, block, step.mutable_phi_ids());
  p.submit(step);
}

void propose(Proposer& p) {
  if (p.random.percent(35)) {
    propose_empty_case(p);
  } else {
    propose_second_half(p);
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Splits a case of a switch in two, of which the first falls through into the second.",
    .why_safe = "Either the first is empty, or the second's own literal is never selected.",
    .sentence = "Adds a case for {literal} to the switch at {%block_id}, with a fall-through into {%case_block_id}.",
    .propose = propose,
    .follow_ups = "add_case_fall_through add_opphi_synonym add_dead_break propagate_instruction_up",
});

}  // namespace morph::kinds::add_case_fall_through
