#include "analysis/edges.h"
#include "edit/flow/phis.h"
#include "kinds/control/dead_edge.h"

namespace morph::kinds::add_dead_block {
namespace {

using Step = pb::TransformationAddDeadBlock;

// The block is to head a selection that merges at its successor.
Refusal check_place(const State& state, Block block) {
  REQUIRE(block.terminator().is(spv::OpBranch), "block_does_not_end_in_plain_branch");
  REQUIRE(!block.is_loop_header(), "block_is_loop_header");
  const Block successor = block.terminator().def(0).block();
  REQUIRE(!is_merge_or_continue_target(successor), "block_is_merge_or_continue_target");
  REQUIRE(!successor.is_loop_header(), "block_is_loop_header");
  const ControlFlow& flow = state.analyses.flow(block);
  REQUIRE(flow.strictly_dominates(block, successor) &&
              (predecessors(successor).size() == 1 || flow.structurally_dominates(block, successor)),
          "header_does_not_dominate_merge");
  return {};
}

Checked<Block> check(const State& state, const Step& step) {
  const Block block = state.module.block(step.existing_block());
  REQUIRE(block, "no_such_block");
  REQUIRE(find_bool(state, step.condition_value()) != 0, "missing_constant");
  REQUIRE_OK(check_place(state, block));
  return block;
}

void apply(State& state, const Step& step, const Block& block) {
  Module& module = state.module;
  const Inst branch = block.terminator();
  const Block successor = branch.def(0).block();
  Builder(module, module.add_block_after(block, step.fresh_id())).branch(successor.id());
  Builder(module, branch).selection_merge(successor.id());
  branch_never_to(state, branch, step.fresh_id(), step.condition_value());
  for (const Inst phi : successor.phis()) {
    // The first value may come from an unreachable predecessor, and need not be available here.
    const bool first_is_ours = phi[1] == block.id() || phi.def(0).is_global();
    add_incoming(module, phi, first_is_ours ? phi[0] : incoming_value(phi, block.id()), step.fresh_id());
  }
  state.facts.dead_blocks.insert(step.fresh_id());
}

void propose(Proposer& p) {
  const Block block =
      p.any_inst({spv::OpBranch}, [&](Inst branch) { return !check_place(p.state, branch.block()); }).block();
  if (!block || !p.has_room_for_blocks(block.function())) return;
  Step step;
  step.set_existing_block(block.id());
  step.set_condition_value(p.random.coin());
  p.need_bool(step.condition_value());
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Adds an empty block that never runs, for later steps to fill.",
    .why_safe = "A constant condition always leads past it.",
    .sentence = "Adds the dead block {%fresh_id} after {%existing_block}.",
    .propose = propose,
    .weight = 20,
    .follow_ups =
        "compare_fixed_value add_dead_operation function_call store replace_boolean_constant_with_constant_binary "
        "replace_branch_from_dead_block_with_exit replace_opphi_id_from_dead_predecessor",
});

}  // namespace morph::kinds::add_dead_block
