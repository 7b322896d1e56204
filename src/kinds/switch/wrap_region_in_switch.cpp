#include "edit/flow/regions.h"
#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "kinds/flow_parts/enclosure.h"
#include "kinds/flow_parts/selector.h"

namespace morph::kinds::wrap_region_in_switch {
namespace {

using Step = pb::TransformationWrapRegionInSwitch;

// A phi for each carried result follows.
enum FreshId : uint8_t { kHeader, kMergeBlock, kFirstPhi };

struct Plan {
  Region region;
  // Unless the region is the default, which leaves no way around it.
  Word literal = 0;
  std::vector<Inst> carried;
};

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

Refusal check_any_selector(const State& state, const Region& region, Inst selector) {
  REQUIRE_OK(check_new_operand(state, selector, only_predecessor(region.entry()).terminator()));
  REQUIRE(selector.type().is_int() && selector.type().width() == 32, "selector_is_not_32_bits");
  REQUIRE_SAFE(state.facts.is_dead(region.entry()) || is_surely_defined(state, selector), "condition_may_be_undefined");
  // Invocations whose selectors differ need not stay together, even on their way to the same case.
  REQUIRE_SAFE(reliable_word(state, selector) || !needs_convergence(state, region.blocks()),
               "region_needs_convergence");
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  Checked<Region> found = find_enclosable(state, step.entry_block_id(), step.exit_block_id());
  REQUIRE_OK(found.refusal);
  Plan plan{std::move(found.plan), 0, {}};
  const Inst selector = state.module.def(step.selector_id());
  if (step.is_default()) {
    REQUIRE_OK(check_any_selector(state, plan.region, selector));
  } else {
    const auto literal = reliable_word(state, selector);
    REQUIRE(literal, "not_an_integer_constant");
    Checked<std::vector<Inst>> carried = results_to_carry(state, plan.region);
    REQUIRE_OK(carried.refusal);
    plan.literal = *literal;
    plan.carried = std::move(carried.plan);
  }
  REQUIRE(fresh_ids(step).size() >= kFirstPhi + plan.carried.size(), "fresh_id_missing");
  return plan;
}

void apply(State& state, const Step& step, const Plan& plan) {
  const Ids ids = fresh_ids(step);
  const Id entry = step.entry_block_id();
  const Enclosure around = open_enclosure(state, plan.region, ids[kHeader], ids[kMergeBlock]);
  Builder(state.module, plan.region.exit()).branch(ids[kMergeBlock]);
  Builder top(state.module, around.header);
  top.selection_merge(ids[kMergeBlock]);
  top.statement(spv::OpSwitch, step.is_default() ? Words{step.selector_id(), entry}
                                                 : Words{step.selector_id(), ids[kMergeBlock], plan.literal, entry});
  carry_results(state, plan.region, plan.carried, around.merge, plan.region.exit(), around.header,
                std::span(ids).subspan(kFirstPhi));
}

Id pick_selector(Proposer& p, const Region& region, bool is_default) {
  const Id type = p.need_int_type(32, p.random.coin());
  if (is_default && p.random.percent(40)) {
    const Inst computed = p.value_of_type(only_predecessor(region.entry()).terminator(), type, [&](Inst value) {
      return !is_constant(value) && is_fit_to_steer(p.state, value);
    });
    if (computed && !needs_convergence(p.state, region.blocks())) return computed.id();
  }
  return p.need_scalar(type, any_literal(p));
}

void propose(Proposer& p) {
  if (check_structured(p.module)) return;
  const std::optional<Stretch> stretch = any_stretch(p);
  if (!stretch || !p.has_room_for_blocks(stretch->first.function(), 5)) return;
  const std::optional<Region> region = isolate(p, *stretch);
  if (!region || find_enclosable(p.state, region->entry().id(), region->exit().id()).refusal) return;
  const std::optional<size_t> phis = p.random.coin() ? prepare_to_carry(p, *region) : std::nullopt;
  Step step;
  step.set_entry_block_id(region->entry().id());
  step.set_exit_block_id(region->exit().id());
  step.set_is_default(!phis);
  step.set_selector_id(pick_selector(p, *region, step.is_default()));
  assign(step.mutable_fresh_ids(), p.fresh(kFirstPhi + phis.value_or(0)));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Puts a region inside a switch, as its default or as its only case.",
    .why_safe = "The switch has no other case, or its selector is the constant that labels the region.",
    .sentence = "Makes the blocks from {%entry_block_id} to {%exit_block_id} {is_default?the default|the only case} of "
                "a switch on {%selector_id}.",
    .propose = propose,
    .weight = 7,
    .follow_ups = "add_dead_break add_dead_switch_case add_case_fall_through add_dead_multi_level_break "
                  "replace_constant_with_uniform replace_id_with_synonym",
});

}  // namespace morph::kinds::wrap_region_in_switch
