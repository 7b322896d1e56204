#include <optional>

#include "analysis/edges.h"
#include "edit/flow/regions.h"
#include "kinds/flow_parts/stretch.h"

namespace morph::kinds::wrap_region_in_selection {
namespace {

using Step = pb::TransformationWrapRegionInSelection;

Checked<Id> check(const State& state, const Step& step) {
  const Block entry = state.module.block(step.region_entry_block_id());
  const Block exit = state.module.block(step.region_exit_block_id());
  REQUIRE(entry && exit, "no_such_block");
  REQUIRE(entry.terminator().is(spv::OpBranch) && !entry.merge(), "block_does_not_end_in_plain_branch");
  REQUIRE(!is_merge_or_continue_target(exit), "block_is_merge_or_continue_target");
  REQUIRE(allows_equal_targets(state.module), "branch_targets_must_differ");
  const Id condition = find_bool(state, step.branch_condition(), Relevance::Irrelevant);
  REQUIRE(condition != 0, "constant_missing");

  const ControlFlow& flow = state.analyses.flow(entry);
  const std::optional<Region> region = Region::between(entry, exit);
  REQUIRE(region && flow.strictly_dominates(entry, exit) && flow.structurally_dominates(entry, exit), "not_a_region");
  REQUIRE(flow.enclosing_header(entry) == flow.enclosing_header(exit) &&
              flow.in_innermost_continue_construct(entry) == flow.in_innermost_continue_construct(exit),
          "region_splits_a_construct");
  // The condition is irrelevant, so it can later become one that differs between invocations.
  std::vector<Block> wrapped = region->blocks();
  std::erase_if(wrapped, [&](Block block) { return block == entry || block == exit; });
  REQUIRE_SAFE(!needs_convergence(state, wrapped), "region_needs_convergence");
  return condition;
}

void apply(State& state, const Step& step, const Id& condition) {
  const Inst branch = state.module.block(step.region_entry_block_id()).terminator();
  Builder(state.module, branch).selection_merge(step.region_exit_block_id());
  state.module.rewrite(branch, spv::OpBranchConditional, {condition, branch[0], branch[0]});
}

void propose(Proposer& p) {
  if (!allows_equal_targets(p.module)) return;
  const std::optional<Stretch> stretch = any_stretch(p);
  if (!stretch || !p.has_room_for_blocks(stretch->first.function(), 2)) return;
  if (needs_convergence(p.state, stretch->around.blocks())) return;
  const Block entry = stretch->first.block();
  const Block exit = split_at(p, stretch->first) ? split_at(p, stretch->stop) : Block();
  if (!exit) return;
  Step step;
  step.set_region_entry_block_id(entry.id());
  step.set_region_exit_block_id(exit.id());
  step.set_branch_condition(p.random.coin());
  p.need_bool(step.branch_condition(), Relevance::Irrelevant);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Puts a region inside a selection whose two targets are the same block.",
    .why_safe = "The region runs whichever way the condition goes.",
    .sentence = "Wraps the blocks from {%region_entry_block_id} to {%region_exit_block_id} in a selection on an "
                "irrelevant {branch_condition?true|false}.",
    .propose = propose,
    .weight = 7,
    .follow_ups = "replace_irrelevant_id set_selection_control adjust_branch_weights",
});

}  // namespace morph::kinds::wrap_region_in_selection
