#include <algorithm>

#include "analysis/edges.h"
#include "analysis/region.h"
#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "ir/builder.h"
#include "kinds/loop/loop_copy.h"

// The test is the line of blocks from the header to the first exit. Its copy guards the loop, and the test itself moves
// to the end of the continue construct.
namespace morph::kinds::rotate_loop {
namespace {

using Step = pb::TransformationRotateLoop;

struct Plan {
  LoopCopy copy;
  // Where the test leads while the loop goes on.
  Block body;
  // The test's results that need a phi in the merge block, and those that need one in the new header.
  std::vector<Inst> at_merge;
  std::vector<Inst> at_header;

  // The new header, the block where the guard merges, and those phis.
  size_t other_ids() const { return 2 + at_merge.size() + at_header.size(); }
};

// Empty if the loop does not start with a test.
std::vector<Block> test_of(const LoopShape& loop) {
  std::vector<Block> test;
  for (Block block = loop.header; block != loop.continue_target && block != loop.merge;) {
    if (block != loop.header && (block.merge() || !only_predecessor(block))) break;
    test.push_back(block);
    const std::vector<Block> targets = block.successors();
    if (targets.size() == 2 && std::ranges::count(targets, loop.merge) == 1) return test;
    if (targets.size() != 1) break;
    block = targets.front();
  }
  return {};
}

std::vector<Use> uses_past_test(const LoopCopy& copy, Inst def) {
  const auto is_past = [&](Block block) {
    return copy.loop.contains(block) && std::ranges::count(copy.copied, block) == 0;
  };
  std::vector<Use> found;
  for (const Use use : def.module().uses(def.id())) {
    if (is_past(use.inst().block()) || is_past(block_of_use(use))) found.push_back(use);
  }
  return found;
}

Refusal plan_phis(const State& state, Plan& plan) {
  const LoopCopy& copy = plan.copy;
  const bool has_breaks = !only_predecessor(copy.loop.merge);
  for (const Block block : copy.copied) {
    for (const Inst def : block.insts()) {
      const bool merges = has_breaks && std::ranges::count(copy.leaving, def) != 0;
      if (def.id() == 0 || (!merges && uses_past_test(copy, def).empty())) continue;
      REQUIRE(phi_can_stand_for(state, def), "value_cannot_leave_region");
      REQUIRE(has_only_known_uses(def), "instruction_not_understood");
      if (merges) plan.at_merge.push_back(def);
      plan.at_header.push_back(def);
    }
  }
  return {};
}

Checked<Plan> plan_rotation(const State& state, const LoopShape& loop) {
  const std::vector<Block> test = test_of(loop);
  REQUIRE(!test.empty() && loop.back_edge.terminator().is(spv::OpBranch), "loop_is_not_tested_at_its_top");
  REQUIRE_OK(check_fits_continue_construct(state, test));
  Checked<LoopCopy> copy = plan_loop_copy(state, loop, test, ExitsMeet::AfterMergeBlock);
  REQUIRE_OK(copy.refusal);
  const std::vector<Block> targets = test.back().successors();
  Plan plan{std::move(copy.plan), targets[targets[0] == loop.merge ? 1 : 0], {}, {}};
  REQUIRE_OK(plan_phis(state, plan));
  return plan;
}

Checked<Plan> check(const State& state, const Step& step) {
  const Checked<LoopShape> loop = find_loop_shape(state, step.header_id());
  REQUIRE_OK(loop.refusal);
  Checked<Plan> found = plan_rotation(state, loop.plan);
  REQUIRE_OK(found.refusal);
  REQUIRE_OK(check_loop_copy_ids(state, step, found.plan.copy, found.plan.other_ids()));
  return found;
}

// A break leaves with the results of the last test that ran, which may be the guard.
void add_merge_phi(State& state, Block merge, Inst value, Id id) {
  for (const Use use : state.module.uses(value.id()).to_vector()) {
    if (block_of_use(use) == merge) state.module.set_operand(use.inst(), use.word(), id);
  }
  Words operands;
  for (const Block from : distinct_predecessors(merge)) operands.insert(operands.end(), {value.id(), from.id()});
  add_stand_in_phi(state, merge, value, id, operands);
}

void add_header_phi(State& state, const LoopCopy& copy, const Renaming& copies, Block top, Inst value, Id id) {
  for (const Use use : uses_past_test(copy, value)) state.module.set_operand(use.inst(), use.word(), id);
  const Id exit = copy.copied.back().id();
  add_stand_in_phi(state, top, value, id, {copies(value.id()), copies(exit), value.id(), exit});
}

void move_test_to_bottom(State& state, const LoopCopy& copy) {
  const LoopShape& loop = copy.loop;
  state.module.erase(loop.header.merge());
  remove_incoming(state.module, loop.header, copy.entering.id());
  std::vector<Block> moved = copy.copied;
  moved.push_back(loop.merge);
  Block previous = loop.back_edge;
  for (const Block block : moved) {
    state.module.move_block(block, block.function(), previous);
    previous = block;
  }
  // These now hold the next iteration's values while the body's results are still available.
  for (const Id id : ids_defined_in(moved)) state.facts.synonyms.forget(id);
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const LoopCopy& copy = plan.copy;
  const LoopShape& loop = copy.loop;
  IdSupply ids(step.fresh_ids());
  const Renaming copies = copy_loop_blocks(state, copy, step.copy_ids());
  const Block top = add_block_like(state, loop.header, loop.header.previous(), ids.take(state));
  const Block join = split_before(state, loop.merge.first_non_phi(), ids.take(state));
  remove_incoming(module, module.block(copies(loop.header.id())), loop.back_edge.id());
  retarget(module, copy.entering.terminator(), loop.header.id(), copies(loop.header.id()));
  join_exits(state, copy, copies, step.phi_ids(), join);
  for (const Inst value : plan.at_merge) add_merge_phi(state, loop.merge, value, ids.take(state));
  for (const Inst value : plan.at_header) add_header_phi(state, copy, copies, top, value, ids.take(state));

  const Block exit = copy.copied.back();
  const Block guard = module.block(copies(exit.id()));
  for (const Block from : {guard, exit}) retarget(module, from.terminator(), plan.body.id(), top.id());
  Builder(module, guard.terminator()).selection_merge(join.id());
  Builder builder(module, top);
  builder.statement(spv::OpLoopMerge, {loop.merge.id(), loop.continue_target.id(), unrolling_hints(loop.header)});
  builder.branch(plan.body.id());
  rename_predecessor(module, plan.body, exit.id(), top.id());
  move_test_to_bottom(state, copy);
}

void propose(Proposer& p) {
  const std::optional<LoopShape> loop = any_copyable_loop(p);
  if (!loop) return;
  const Checked<Plan> found = plan_rotation(p.state, *loop);
  if (!found.refusal) submit_loop_copy<Step>(p, found.plan.copy, found.plan.other_ids());
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, loop_copy_ids<Step>>({
    .summary = "Turns a loop that is tested at its top into a guard and a loop that is tested at its bottom.",
    .why_safe = "The test still runs once before each iteration, and once after the last.",
    .sentence = "Moves the test of the loop at {%header_id} to its bottom, and guards the loop with a copy.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "merge_blocks sink_into_continue_construct peel_loop unroll_loop set_loop_control",
});

}  // namespace morph::kinds::rotate_loop
