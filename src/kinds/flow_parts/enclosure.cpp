#include "kinds/flow_parts/enclosure.h"

#include <algorithm>

#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "edit/flow/regions.h"
#include "edit/values/renaming.h"
#include "kinds/flow_parts/cases.h"

namespace morph::kinds {
namespace {

// Only an unreachable block can use any other, and it needs no dominance.
std::vector<Inst> outputs_reaching_exit(const State& state, const Region& region) {
  const ControlFlow& flow = state.analyses.flow(region.exit());
  std::vector<Inst> results = region.outputs();
  std::erase_if(results, [&](Inst inst) { return !flow.dominates(inst.block(), region.exit()); });
  return results;
}

bool can_be_carried(const State& state, Inst result) {
  return state.analyses.traits(result.type()).is_material() && phi_can_stand_for(state, result) &&
         has_only_known_uses(result);
}

}  // namespace

Checked<Region> find_enclosable(const State& state, Id entry, Id exit) {
  REQUIRE_OK(check_structured(state.module));
  Checked<Region> found = find_closed_region(state, entry, exit);
  REQUIRE_OK(found.refusal);
  REQUIRE(!found.plan.exit().merge(), "region_splits_a_construct");
  REQUIRE(only_predecessor(found.plan.entry()), "region_needs_one_predecessor");
  return found;
}

bool is_used_ahead_of_exit(const Region& region, Inst result) {
  return std::ranges::any_of(region.uses_outside(result), [&](Use use) {
    return !use.inst().is(spv::OpPhi) && use.inst().block().precedes(region.exit());
  });
}

Checked<std::vector<Inst>> results_to_carry(const State& state, const Region& region) {
  std::vector<Inst> results = outputs_reaching_exit(state, region);
  for (const Inst result : results) {
    REQUIRE(can_be_carried(state, result), "value_cannot_leave_region");
    REQUIRE(!is_used_ahead_of_exit(region, result), "use_would_precede_definition");
    REQUIRE(find_zero(state, result.type()) != 0, "missing_constant");
  }
  return results;
}

std::optional<size_t> prepare_to_carry(Proposer& p, const Region& region) {
  const std::vector<Inst> results = outputs_reaching_exit(p.state, region);
  if (!p.has_room(results.size())) return std::nullopt;
  for (const Inst result : results) {
    if (!can_be_carried(p.state, result) || p.need_zero(result.type_id()) == 0) return std::nullopt;
  }
  return results.size();
}

Enclosure open_enclosure(State& state, const Region& region, Id header, Id merge) {
  Module& module = state.module;
  const Block entry = region.entry();
  const Block exit = region.exit();
  const Enclosure opened{only_predecessor(entry), module.add_block_after(entry.previous(), header),
                         module.add_block_after(exit, merge)};
  retarget(module, opened.predecessor.terminator(), entry.id(), header);
  rename_predecessor(module, entry, opened.predecessor.id(), header);
  module.move(exit.terminator(), Position::end_of(opened.merge));
  rename_in_successors(module, opened.merge, exit.id());
  if (state.facts.is_dead(entry)) state.facts.dead_blocks.insert(header);
  if (state.facts.is_dead(exit)) state.facts.dead_blocks.insert(merge);
  return opened;
}

void carry_results(State& state, const Region& region, const std::vector<Inst>& results, Block join, Block through,
                   Block around, std::span<const Id> phi_ids) {
  Module& module = state.module;
  Builder builder(module, join.first());
  for (size_t i = 0; i < results.size(); ++i) {
    const Inst result = results[i];
    for (const Use use : region.uses_outside(result)) module.set_operand(use.inst(), use.word(), phi_ids[i]);
    builder.value(spv::OpPhi, result.type_id(), phi_ids[i],
                  {find_zero(state, result.type()), around.id(), result.id(), through.id()});
    decorate_as_stand_in(module, result.id(), phi_ids[i]);
  }
}

}  // namespace morph::kinds
