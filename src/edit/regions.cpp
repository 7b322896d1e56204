#include "edit/regions.h"

#include <algorithm>

#include "ir/opcodes.h"

namespace morph {

Checked<Region> find_closed_region(const State& state, Id entry, Id exit) {
  REQUIRE(state.module.block(entry) && state.module.block(exit), "no_such_block");
  std::optional<Region> region = Region::between(state.module.block(entry), state.module.block(exit));
  REQUIRE(region, "not_a_region");
  REQUIRE(state.analyses.reachable(region->entry()), "block_is_unreachable");
  REQUIRE(region->has_single_entry(), "region_has_several_entries");
  REQUIRE(region->holds_whole_constructs(), "region_splits_a_construct");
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
