#include "edit/flow/phis.h"
#include "ir/builder.h"
#include "kinds/loop/loop_copy.h"

// A loop that never repeats goes around the copy and the loop, so that the copy's breaks skip the loop.
namespace morph::kinds::peel_loop {
namespace {

using Step = pb::TransformationPeelLoop;

// The outer loop's header, merge block and continue target, and the header of the switch.
constexpr size_t kLabels = 4;

Checked<LoopCopy> check(const State& state, const Step& step) {
  Checked<LoopCopy> found = plan_iteration_copy(state, step.header_id(), ExitsMeet::AfterMergeBlock);
  REQUIRE_OK(found.refusal);
  REQUIRE_OK(check_loop_copy_ids(state, step, found.plan, kLabels));
  return found;
}

void apply(State& state, const Step& step, const LoopCopy& plan) {
  Module& module = state.module;
  const LoopShape& loop = plan.loop;
  IdSupply labels(step.fresh_ids());
  const Block top = add_block_like(state, loop.header, loop.header.previous(), labels.take(state));
  const Block join = split_before(state, loop.merge.first_non_phi(), labels.take(state));
  const Block never = module.add_block_after(loop.merge, labels.take(state));
  Builder(module, never).branch(top.id());
  Builder(module, top).loop_merge(join.id(), never.id());

  const Renaming copies = copy_loop_blocks(state, plan, step.copy_ids());
  join_exits(state, plan, copies, step.phi_ids(), join);
  const Block before_copy = chain_iteration(state, plan, copies, top, labels);
  const Block first = module.block(copies(loop.header.id()));
  remove_incoming(module, first, copies(loop.back_edge.id()));
  rename_predecessor(module, first, plan.entering.id(), before_copy.id());
  module.rewrite(loop.header.merge(), spv::OpLoopMerge,
                 {loop.merge.id(), loop.continue_target.id(), unrolling_hints(loop.header)});
}

void propose(Proposer& p) { propose_iteration_copy<Step>(p, ExitsMeet::AfterMergeBlock, kLabels); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, loop_copy_ids<Step>>({
    .summary = "Copies the first iteration of a loop ahead of it.",
    .why_safe = "The loop goes on from where the copy ends, and a break from the copy skips it.",
    .sentence = "Peels the first iteration off the loop at {%header_id}.",
    .propose = propose,
    .weight = 6,
    .follow_ups = "merge_blocks add_dead_break set_loop_control unroll_loop rotate_loop add_opphi_synonym",
});

}  // namespace morph::kinds::peel_loop
