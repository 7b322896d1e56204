#include <map>
#include <optional>
#include <utility>

#include "analysis/diamond.h"
#include "analysis/operands.h"
#include "edit/flow/guards.h"
#include "edit/flow/phis.h"
#include "kinds/proposer.h"

namespace morph::kinds::flatten_conditional_branch {
namespace {

using Step = pb::TransformationFlattenConditionalBranch;

struct Plan {
  Diamond diamond;
  // By instruction index. The others draw overflow ids.
  std::map<uint32_t, Guard> guards;
};

Id selector_id(const Step& step, uint32_t lanes) {
  if (lanes == 2) return step.fresh_id_for_bvec2_selector();
  if (lanes == 3) return step.fresh_id_for_bvec3_selector();
  return lanes == 4 ? step.fresh_id_for_bvec4_selector() : 0;
}

Ids fresh_ids(const Step& step) {
  Ids ids = {selector_id(step, 2), selector_id(step, 3), selector_id(step, 4)};
  for (const pb::SideEffectWrapperInfo& info : step.side_effect_wrapper_info()) {
    ids.insert(ids.end(), {info.merge_block_id(), info.execute_block_id(), info.actual_result_id(),
                           info.alternative_block_id(), info.placeholder_result_id()});
  }
  std::erase(ids, 0);
  return ids;
}

std::vector<Inst> insts_to_guard(const std::vector<Block>& arm) {
  std::vector<Inst> found;
  for (const Block block : arm) {
    for (const Inst inst : block.insts()) {
      if (is_always_guarded(inst)) found.push_back(inst);
    }
  }
  return found;
}

// Before SPIR-V 1.4 a select takes no aggregates, and a vector needs a condition for each lane.
bool selects_by_lane(const Module& module) { return module.version() < spirv_version(1, 4); }

Id selector_type(const Module& module, uint32_t lanes) {
  return find_vector_type(module, find_bool_type(module), lanes);
}

std::vector<Inst> phis_to_select(const Diamond& diamond) {
  return diamond.has_one_target() ? std::vector<Inst>() : diamond.join.phis();
}

Refusal check_arm_inst(const State& state, Inst inst) {
  REQUIRE(inst.is_understood(), "instruction_not_understood");
  REQUIRE(!inst.is(spv::OpControlBarrier, spv::OpMemoryBarrier, spv::OpMemoryNamedBarrier), "arm_has_barrier");
  REQUIRE(!inst.is(spv::OpSampledImage), "sampled_image_leaves_its_block");
  REQUIRE(!state.facts.synonyms.mentions(inst.id()), "synonym_false_on_new_path");
  if (!is_always_guarded(inst)) {
    REQUIRE_SAFE(state.facts.is_dead(inst.block()) || may_run_speculatively(state, inst), "guard_would_be_lost");
  } else if (is_value(inst)) {
    REQUIRE(can_be_merged(state, inst.type()), "type_cannot_be_merged");
  }
  return {};
}

// Everything that does not depend on the step's ids.
Checked<Diamond> find_flattenable(const State& state, Block header) {
  REQUIRE(header.merge().is(spv::OpSelectionMerge) && header.terminator().is(spv::OpBranchConditional),
          "not_a_two_way_selection");
  REQUIRE(!state.facts.is_irrelevant(header.terminator().def(0)), "irrelevant_value_read_twice");
  REQUIRE(state.analyses.flow(header).dominates(header, header.merge_block()), "block_is_unreachable");
  std::optional<Diamond> diamond = Diamond::at(state.analyses.flow(header), header);
  REQUIRE(diamond, "arms_are_not_straight");
  for (const std::vector<Block>& arm : diamond->arms) {
    for (const Block block : arm) {
      REQUIRE(!state.facts.is_dead(block) || state.facts.is_dead(header), "dead_block_would_run");
      for (const Inst inst : block.insts()) REQUIRE_OK(check_arm_inst(state, inst));
    }
  }
  for (const Inst phi : phis_to_select(*diamond)) {
    const Type type = phi.type();
    REQUIRE(can_be_merged(state, type) && (!selects_by_lane(state.module) || !type.is_composite() || type.is_vector()),
            "type_cannot_be_selected");
  }
  return std::move(*diamond);
}

Refusal check_guard(const State& state, Inst inst, const Guard& guard) {
  REQUIRE(guard.merge_block != 0 && guard.execute_block != 0, "id_not_fresh");
  if (!is_value(inst)) return {};
  REQUIRE(guard.actual_result != 0 && guard.alternative_block != 0 && guard.placeholder != 0, "id_not_fresh");
  const Inst stand_in = state.module.def(guard.stand_in);
  REQUIRE(may_gain_uses(stand_in) && stand_in.type() == inst.type(), "wrong_type");
  REQUIRE(state.analyses.available_before(stand_in, inst), "id_not_available");
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  Checked<Diamond> found = find_flattenable(state, module.block(step.header_block_id()));
  REQUIRE_OK(found.refusal);
  Plan plan{std::move(found.plan), {}};
  for (const pb::SideEffectWrapperInfo& info : step.side_effect_wrapper_info()) {
    plan.guards[find_inst(module, info.instruction()).index()] = {
        info.merge_block_id(),       info.execute_block_id(),      info.actual_result_id(),
        info.alternative_block_id(), info.placeholder_result_id(), info.value_to_copy_id()};
  }
  for (const std::vector<Block>& arm : plan.diamond.arms) {
    for (const Inst inst : insts_to_guard(arm)) {
      const auto named = plan.guards.find(inst.index());
      REQUIRE(named != plan.guards.end() || has_overflow_ids(state), "fresh_id_missing");
      if (named != plan.guards.end()) REQUIRE_OK(check_guard(state, inst, named->second));
    }
  }
  for (const Inst phi : phis_to_select(plan.diamond)) {
    if (!phi.type().is_vector()) continue;
    const bool has_selector = selector_id(step, phi.type().lanes()) != 0;
    REQUIRE(has_selector || !selects_by_lane(module), "fresh_id_missing");
    REQUIRE(!has_selector || selector_type(module, phi.type().lanes()) != 0, "type_missing");
  }
  return plan;
}

Guard draw_guard(State& state, Inst inst) {
  Guard guard;
  guard.merge_block = draw_overflow_id(state);
  guard.execute_block = draw_overflow_id(state);
  if (!is_value(inst)) return guard;
  guard.actual_result = draw_overflow_id(state);
  guard.alternative_block = draw_overflow_id(state);
  guard.placeholder = draw_overflow_id(state);
  guard.stand_in = find_zero(state, inst.type(), Relevance::Irrelevant);
  if (guard.stand_in == 0) guard.stand_in = find_zero(state, inst.type());
  return guard;
}

void replace_phis(Module& module, const Step& step, const Diamond& diamond, Id condition) {
  for (const Inst phi : phis_to_select(diamond)) {
    const uint32_t lanes = phi.type().lanes();
    const Id selector = selector_id(step, lanes);
    module.rewrite(phi, spv::OpSelect,
                   {selector == 0 ? condition : selector, incoming_value(phi, diamond.end_of_arm(true).id()),
                    incoming_value(phi, diamond.end_of_arm(false).id())});
  }
  for (const uint32_t lanes : {2U, 3U, 4U}) {
    const Id selector = selector_id(step, lanes);
    if (selector == 0 || module.uses(selector).empty()) continue;
    module.add(Position::start_of(diamond.join), spv::OpCompositeConstruct, selector_type(module, lanes), selector,
               Words(lanes, condition));
  }
}

// Makes one line of the header, the two arms and the join, in the layout too.
void chain_arms(Module& module, const Diamond& diamond, bool first_side) {
  module.erase(diamond.header.merge());
  Block last = diamond.header;
  for (const bool side : {first_side, !first_side}) {
    const std::vector<Block>& arm = diamond.arm(side);
    if (arm.empty()) continue;
    module.rewrite(last.terminator(), spv::OpBranch, {arm.front().id()});
    rename_predecessor(module, arm.front(), diamond.header.id(), last.id());
    for (const Block block : arm) module.move_block(block, block.function(), std::exchange(last, block));
  }
  module.rewrite(last.terminator(), spv::OpBranch, {diamond.join.id()});
}

// The arms now run where they never did.
void forget_fixed_values(Facts& facts, const Diamond& diamond) {
  for (const std::vector<Block>& arm : diamond.arms) {
    for (const Block block : arm) {
      for (const Inst inst : block.insts()) facts.fixed_values.erase(inst.id());
    }
  }
}

void apply(State& state, const Step& step, const Plan& plan) {
  forget_fixed_values(state.facts, plan.diamond);
  const Id condition = plan.diamond.header.terminator()[0];
  replace_phis(state.module, step, plan.diamond, condition);
  chain_arms(state.module, plan.diamond, step.true_branch_first());
  // Overflow ids go to the later arm first.
  for (const bool side : {!step.true_branch_first(), step.true_branch_first()}) {
    for (const Inst inst : insts_to_guard(plan.diamond.arm(side))) {
      const auto named = plan.guards.find(inst.index());
      add_guard(state, inst, condition, side, named == plan.guards.end() ? draw_guard(state, inst) : named->second);
    }
  }
}

void describe_guard(Proposer& p, Inst inst, pb::SideEffectWrapperInfo& info) {
  *info.mutable_instruction() = describe(inst);
  info.set_merge_block_id(p.fresh());
  info.set_execute_block_id(p.fresh());
  if (!is_value(inst)) return;
  info.set_actual_result_id(p.fresh());
  info.set_alternative_block_id(p.fresh());
  info.set_placeholder_result_id(p.fresh());
  const Inst stand_in = p.value_of_type(inst, inst.type_id(), may_gain_uses);
  info.set_value_to_copy_id(stand_in ? stand_in.id() : p.need_zero(inst.type_id(), Relevance::Irrelevant));
}

void propose(Proposer& p) {
  constexpr size_t kMostGuards = 10;
  Checked<Diamond> found = Diamond();
  const Inst merge = p.any_inst({spv::OpSelectionMerge}, [&](Inst inst) {
    found = find_flattenable(p.state, inst.block());
    // To flatten these only undoes wrap_region_in_selection.
    return !found.refusal && !found.plan.has_one_target();
  });
  if (!merge) return;
  std::vector<Inst> guarded = insts_to_guard(found.plan.arm(true));
  for (const Inst inst : insts_to_guard(found.plan.arm(false))) guarded.push_back(inst);
  if (guarded.size() > kMostGuards || !p.has_room(9 * guarded.size()) ||
      !p.has_room_for_blocks(merge.function(), 3 * guarded.size())) {
    return;
  }
  Step step;
  step.set_header_block_id(merge.block().id());
  step.set_true_branch_first(p.random.coin());
  for (const Inst inst : guarded) describe_guard(p, inst, *step.add_side_effect_wrapper_info());
  for (const Inst phi : found.plan.join.phis()) {
    const uint32_t lanes = phi.type().lanes();
    if (lanes == 1 || selector_id(step, lanes) != 0 || (!selects_by_lane(p.module) && p.random.coin())) continue;
    p.need_vector_type(p.need_bool_type(), lanes);
    if (lanes == 2) step.set_fresh_id_for_bvec2_selector(p.fresh());
    if (lanes == 3) step.set_fresh_id_for_bvec3_selector(p.fresh());
    if (lanes == 4) step.set_fresh_id_for_bvec4_selector(p.fresh());
  }
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Runs both arms of a selection in turn, and picks their results with selects.",
    .why_safe = "Each instruction with an effect keeps the condition, and the other arm's results are not picked.",
    .sentence = "Flattens the selection at {%header_block_id}, the {true_branch_first?true|false} arm first.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "merge_blocks replace_opselect_with_conditional_branch replace_irrelevant_id move_instruction_down",
});

}  // namespace morph::kinds::flatten_conditional_branch
