#include "analysis/region.h"
#include "edit/flow/phis.h"
#include "edit/id_supply.h"
#include "kinds/flow_parts/stretch.h"
#include "kinds/loop/loop_shape.h"

namespace morph::kinds::sink_into_continue_construct {
namespace {

using Step = pb::TransformationSinkIntoContinueConstruct;

// The header of the switch, if there is one.
Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

// Whether the body from the start of `first` on can be part of the continue construct.
Refusal check_tail(const State& state, const LoopShape& loop, Block first) {
  const ControlFlow& flow = state.analyses.flow(loop.header);
  REQUIRE(flow.enclosing_header(first) == loop.header && !flow.in_innermost_continue_construct(first),
          "not_in_a_loop_body");
  REQUIRE(flow.dominates(first, loop.continue_target), "continue_bypasses_block");
  std::vector<Block> tail = loop.blocks;
  std::erase_if(tail, [&](Block block) { return !flow.structurally_dominates(first, block); });
  for (const Block block : tail) {
    for (const Block target : block.successors()) {
      REQUIRE(target == loop.continue_target || flow.structurally_dominates(first, target),
              "exit_in_continue_construct");
    }
  }
  return check_fits_continue_construct(state, tail);
}

bool has_no_role(Block block) { return predecessors(block).size() == 1 && !header_merging_at(block); }

// Gives the selector of the switch that takes over the continues, or 0.
Checked<Id> check(const State& state, const Step& step) {
  const Checked<LoopShape> loop = find_loop_shape(state, step.header_id());
  REQUIRE_OK(loop.refusal);
  const Block first = state.module.block(step.block_id());
  REQUIRE_OK(check_tail(state, loop.plan, first));
  REQUIRE(has_no_role(first), "block_would_have_two_roles");
  const Checked<Id> selector = check_continue_switch(state, loop.plan);
  REQUIRE(selector.plan == 0 || IdSupply(step.fresh_ids()).covers(state, 1), "fresh_id_missing");
  return selector;
}

void apply(State& state, const Step& step, const Id& selector) {
  Module& module = state.module;
  const Inst merge = module.block(step.header_id()).merge();
  const Block first = module.block(step.block_id());
  Block target = first;
  if (selector != 0) {
    const Block from = only_predecessor(first);
    target = add_block_like(state, first, first.previous(), IdSupply(step.fresh_ids()).take(state));
    retarget(module, from.terminator(), first.id(), target.id());
    rename_predecessor(module, first, from.id(), target.id());
    end_with_switch(module, target, selector, first.id(), merge[1]);
  }
  module.set_operand(merge, 1, target.id());
}

// One of the blocks that lie on every path through the body, and after which it has no exit.
Block pick_first(Proposer& p, const LoopShape& loop) {
  const ControlFlow& flow = p.state.analyses.flow(loop.header);
  Block found;
  for (Block block = flow.immediate_dominator(loop.continue_target); loop.contains(block) && block != loop.header;
       block = flow.immediate_dominator(block)) {
    if (flow.enclosing_header(block) != loop.header || block.is_loop_header()) continue;
    if (check_tail(p.state, loop, block)) break;
    found = block;
    if (p.random.percent(15)) break;
  }
  return found;
}

void propose(Proposer& p) {
  constexpr size_t kMostBlocks = 80;
  const Block header = p.any_inst({spv::OpLoopMerge}).block();
  if (!header || !p.has_room_for_blocks(header.function(), 2)) return;
  const Checked<LoopShape> loop = find_loop_shape(p.state, header.id());
  if (loop.refusal || loop.plan.blocks.size() > kMostBlocks) return;
  Block first = pick_first(p, loop.plan);
  if (!first) return;
  prepare_continue_switch(p, loop.plan);
  if (!has_no_role(first)) first = split_at(p, first.first_non_phi());
  Step step;
  step.set_header_id(header.id());
  step.set_block_id(first.id());
  step.add_fresh_ids(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Makes the tail of a loop's body part of its continue construct.",
    .why_safe = "Every path to the old continue target passes the new one, and nothing between them leaves the loop.",
    .sentence = "Starts the continue construct of the loop at {%header_id} at {%block_id}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "inline_function function_call add_dead_continue add_dead_block merge_blocks unroll_loop",
});

}  // namespace morph::kinds::sink_into_continue_construct
