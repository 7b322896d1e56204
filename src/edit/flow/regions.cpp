#include "edit/flow/regions.h"

#include <algorithm>
#include <optional>

#include "ir/opcodes.h"

namespace morph {
namespace {

// Logs mean by a region all that the entry dominates and the exit post-dominates. Ahead of a loop's only way out, that
// takes in the rest of the loop.
bool wraps_around_loop(const ControlFlow& flow, const Region& region) {
  const Block loop = flow.enclosing_loop(region.entry());
  if (!loop || !flow.post_dominates(region.exit(), loop)) return false;
  return std::ranges::any_of(loop.function().blocks(), [&](Block block) {
    return flow.dominates(region.entry(), block) && flow.post_dominates(region.exit(), block) &&
           !region.contains(block);
  });
}

}  // namespace

Checked<Region> find_closed_region(const State& state, Id entry, Id exit) {
  REQUIRE(state.module.block(entry) && state.module.block(exit), "no_such_block");
  std::optional<Region> region = Region::between(state.module.block(entry), state.module.block(exit));
  REQUIRE(region, "not_a_region");
  REQUIRE(state.analyses.reachable(region->entry()), "block_is_unreachable");
  REQUIRE(region->has_single_entry(), "region_has_several_entries");
  REQUIRE(region->holds_whole_constructs() && !wraps_around_loop(state.analyses.flow(region->entry()), *region),
          "region_splits_a_construct");
  for (const Inst inst : region->insts()) {
    REQUIRE(inst.is_understood(), "instruction_not_understood");
    REQUIRE(!inst.is(spv::OpVariable), "region_declares_variable");
    REQUIRE(!is_debug_function_definition(inst), "debug_definition_leaves_entry");
  }
  return std::move(*region);
}

bool needs_convergence(const State& state, const std::vector<Block>& blocks) {
  return std::ranges::any_of(
      blocks, [&](Block block) { return !state.facts.is_dead(block) && is_convergent(state.analyses, block); });
}

}  // namespace morph
