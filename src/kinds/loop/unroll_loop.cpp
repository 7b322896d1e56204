#include "edit/flow/phis.h"
#include "ir/builder.h"
#include "kinds/loop/loop_copy.h"

namespace morph::kinds::unroll_loop {
namespace {

using Step = pb::TransformationUnrollLoop;

// The new header of the loop, and that of the switch.
constexpr size_t kLabels = 2;

Checked<LoopCopy> check(const State& state, const Step& step) {
  Checked<LoopCopy> found = plan_iteration_copy(state, step.header_id(), ExitsMeet::AtMergeBlock);
  REQUIRE_OK(found.refusal);
  REQUIRE_OK(check_loop_copy_ids(state, step, found.plan, kLabels));
  return found;
}

void apply(State& state, const Step& step, const LoopCopy& plan) {
  Module& module = state.module;
  const LoopShape& loop = plan.loop;
  IdSupply labels(step.fresh_ids());
  const Block top = add_block_like(state, loop.header, loop.header.previous(), labels.take(state));
  const Renaming copies = copy_loop_blocks(state, plan, step.copy_ids());
  join_exits(state, plan, copies, step.phi_ids(), loop.merge);
  // The back edge now leads to the copies of the phis, with the original's values.
  for (const Inst phi : loop.header.phis()) {
    const Inst copy = module.def(copies(phi.id()));
    module.rewrite(copy, spv::OpPhi, phi.operands());
    module.move(copy, Position::end_of(top));
  }
  Builder(module, top)
      .statement(spv::OpLoopMerge, {loop.merge.id(), loop.continue_target.id(), unrolling_hints(loop.header)});
  module.erase(loop.header.merge());
  retarget(module, loop.back_edge.terminator(), loop.header.id(), top.id());
  chain_iteration(state, plan, copies, top, labels);
  remove_incoming(module, loop.header, loop.back_edge.id());
}

void propose(Proposer& p) { propose_iteration_copy<Step>(p, ExitsMeet::AtMergeBlock, kLabels); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, loop_copy_ids<Step>>({
    .summary = "Doubles the body of a loop, so that each trip runs two iterations.",
    .why_safe = "Both halves keep every test that leaves the loop.",
    .sentence = "Doubles the body of the loop at {%header_id}.",
    .propose = propose,
    .weight = 6,
    .follow_ups = "merge_blocks add_dead_continue set_loop_control sink_into_continue_construct rotate_loop",
});

}  // namespace morph::kinds::unroll_loop
