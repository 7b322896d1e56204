#include <optional>

#include "edit/flow/phis.h"
#include "edit/flow/regions.h"
#include "edit/values/definedness.h"
#include "edit/values/renaming.h"
#include "ir/annotations.h"
#include "kinds/flow_parts/enclosure.h"
#include "kinds/flow_parts/stretch.h"

namespace morph::kinds::duplicate_region_with_selection {
namespace {

using Step = pb::TransformationDuplicateRegionWithSelection;

struct Plan {
  Region region;
  // The results that get a phi where the two copies meet, in layout order.
  std::vector<Inst> merged;
};

Ids fresh_ids(const Step& step) {
  Ids ids = {step.new_entry_fresh_id(), step.merge_label_fresh_id()};
  for (const RepeatedPairs* pairs : {&step.original_label_to_duplicate_label(), &step.original_id_to_duplicate_id(),
                                     &step.original_id_to_phi_id()}) {
    for (const Id id : mapped_ids(*pairs)) ids.push_back(id);
  }
  return ids;
}

Ids labels_of(const Region& region) {
  Ids labels;
  for (const Block block : region.blocks()) labels.push_back(block.id());
  return labels;
}

bool is_available_after(const State& state, const Region& region, Inst inst) {
  return inst.id() != 0 && state.analyses.flow(region.exit()).dominates(inst.block(), region.exit());
}

// Unlike phi_can_stand_for(), it accepts a kernel's other conversions with a rounding mode. Logs rely on that.
bool fits_phi(const State& state, Inst inst) {
  return can_be_merged(state, inst.type()) &&
         !(inst.is(spv::OpFConvert) && decoration(state.module, inst.id(), spv::DecorationFPRoundingMode));
}

Checked<std::vector<Inst>> results_to_merge(const State& state, const Region& region) {
  std::vector<Inst> merged;
  for (const Inst inst : region.insts()) {
    if (!is_available_after(state, region, inst)) continue;
    const bool gets_phi = fits_phi(state, inst);
    for (const Use use : region.uses_outside(inst)) {
      REQUIRE(gets_phi, "value_cannot_leave_region");
      REQUIRE(use.inst().is_understood(), "instruction_not_understood");
    }
    REQUIRE(!is_used_ahead_of_exit(region, inst), "use_would_precede_definition");
    if (gets_phi) merged.push_back(inst);
  }
  return merged;
}

Checked<Plan> check(const State& state, const Step& step) {
  Checked<Region> found = find_closed_region(state, step.entry_block_id(), step.exit_block_id());
  REQUIRE_OK(found.refusal);
  const Region& region = found.plan;
  REQUIRE(!region.exit().merge(), "region_splits_a_construct");
  const Block predecessor = only_predecessor(region.entry());
  REQUIRE(predecessor, "region_needs_one_predecessor");
  const Inst condition = state.module.def(step.condition_id());
  REQUIRE(is_value(condition) && condition.type().is_bool(), "wrong_type");
  REQUIRE(state.analyses.available_before(condition, predecessor.terminator()), "id_not_available");
  Checked<std::vector<Inst>> merged = results_to_merge(state, region);
  REQUIRE_OK(merged.refusal);

  Ids fresh = {step.new_entry_fresh_id(), step.merge_label_fresh_id()};
  REQUIRE(IdMap(step.original_label_to_duplicate_label()).collect(state, labels_of(region), fresh) &&
              IdMap(step.original_id_to_duplicate_id()).collect(state, ids_of(region.insts()), fresh) &&
              IdMap(step.original_id_to_phi_id()).collect(state, ids_of(merged.plan), fresh),
          "fresh_id_missing");
  REQUIRE(are_fresh(state.module, fresh), "id_not_fresh");

  REQUIRE_SAFE(state.facts.is_dead(region.entry()) || is_surely_defined(state, condition),
               "condition_may_be_undefined");
  // An irrelevant constant can later become a value that differs between invocations.
  const bool uniform = is_constant(condition) && !state.facts.is_irrelevant(condition);
  REQUIRE_SAFE(uniform || !needs_convergence(state, region.blocks()), "region_needs_convergence");
  return Plan{std::move(found.plan), std::move(merged.plan)};
}

struct NewIds {
  Renaming copies;
  Renaming phis;
};

NewIds take_ids(State& state, const Step& step, const Plan& plan) {
  IdMap labels(step.original_label_to_duplicate_label());
  IdMap copies(step.original_id_to_duplicate_id());
  IdMap phis(step.original_id_to_phi_id());
  NewIds ids;
  auto next_merged = plan.merged.begin();
  for (const Block block : plan.region.blocks()) {
    ids.copies.add(block.id(), labels.take(state, block.id()));
    for (const Inst inst : block.insts()) {
      if (inst.id() != 0) ids.copies.add(inst.id(), copies.take(state, inst.id()));
      if (next_merged == plan.merged.end() || *next_merged != inst) continue;
      ids.phis.add(inst.id(), phis.take(state, inst.id()));
      ++next_merged;
    }
  }
  return ids;
}

void add_header(Module& module, const Step& step, Block entry, Id copy_of_entry) {
  const Block predecessor = only_predecessor(entry);
  const Block header = module.add_block_after(entry.previous(), step.new_entry_fresh_id());
  retarget(module, predecessor.terminator(), entry.id(), header.id());
  rename_predecessor(module, entry, predecessor.id(), header.id());
  Builder builder(module, header);
  builder.selection_merge(step.merge_label_fresh_id());
  builder.branch_if(step.condition_id(), entry.id(), copy_of_entry);
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Block exit = plan.region.exit();
  const NewIds ids = take_ids(state, step, plan);
  for (const Inst inst : plan.merged) {
    for (const Use use : plan.region.uses_outside(inst))
      module.set_operand(use.inst(), use.word(), ids.phis(inst.id()));
  }
  add_header(module, step, plan.region.entry(), ids.copies(step.entry_block_id()));

  const Block merge = module.add_block_after(exit, step.merge_label_fresh_id());
  module.move(exit.terminator(), Position::end_of(merge));
  rename_in_successors(module, merge, exit.id());
  Builder(module, exit).branch(merge.id());

  Block previous = exit;
  for (const Block block : plan.region.blocks()) {
    const Block copy = module.add_block_after(previous, ids.copies(block.id()));
    for (const Inst inst : block.insts()) ids.copies.copy(module, inst, Position::end_of(copy));
    previous = block == exit ? merge : copy;
  }
  Builder builder(module, merge.terminator());
  for (const Inst inst : plan.merged) {
    const Id phi = builder.value(spv::OpPhi, inst.type_id(), ids.phis(inst.id()),
                                 {inst.id(), exit.id(), ids.copies(inst.id()), ids.copies(exit.id())});
    decorate_as_stand_in(module, inst.id(), phi);
  }
}

Id pick_condition(Proposer& p, const Region& region) {
  const bool convergent = needs_convergence(p.state, region.blocks());
  if (!convergent && p.random.percent(40)) {
    const Inst computed = p.value_of_type(only_predecessor(region.entry()).terminator(), p.need_bool_type(),
                                          [&](Inst value) { return is_fit_to_steer(p.state, value); });
    if (computed) return computed.id();
  }
  const bool value = p.random.coin();
  return p.need_bool(value, convergent ? Relevance::Relevant : Relevance::Irrelevant);
}

void propose(Proposer& p) {
  constexpr size_t kMostCopied = 120;
  const std::optional<Stretch> stretch = any_stretch(p);
  if (!stretch || !p.has_room_for_blocks(stretch->first.function(), stretch->around.blocks().size() + 6)) return;
  const std::optional<Region> region = isolate(p, *stretch);
  if (!region) return;
  const std::vector<Inst> insts = region->insts();
  const Checked<std::vector<Inst>> merged = results_to_merge(p.state, *region);
  if (insts.size() > kMostCopied || !p.has_room(2 * insts.size()) || merged.refusal) return;
  // spirv-fuzz puts the phis for different blocks in no fixed order, and later steps depend on that order.
  if (p.options.classic && !merged.plan.empty() && merged.plan.front().block() != merged.plan.back().block()) return;
  Step step;
  step.set_entry_block_id(region->entry().id());
  step.set_exit_block_id(region->exit().id());
  step.set_condition_id(pick_condition(p, *region));
  step.set_new_entry_fresh_id(p.fresh());
  step.set_merge_label_fresh_id(p.fresh());
  map_to_fresh_ids(p, labels_of(*region), step.mutable_original_label_to_duplicate_label());
  map_to_fresh_ids(p, ids_of(insts), step.mutable_original_id_to_duplicate_id());
  map_to_fresh_ids(p, ids_of(merged.plan), step.mutable_original_id_to_phi_id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Copies a region, and picks the original or the copy by a condition.",
    .why_safe = "Both do the same, and phis merge their results.",
    .sentence =
        "Duplicates the blocks from {%entry_block_id} to {%exit_block_id}, and picks a copy by {%condition_id}.",
    .checks_own_fresh_ids = true,
    .propose = propose,
    .weight = 8,
    .follow_ups = "replace_irrelevant_id flatten_conditional_branch add_opphi_synonym propagate_instruction_up",
});

}  // namespace morph::kinds::duplicate_region_with_selection
