#include <algorithm>

#include "kinds/flow_parts/selector.h"

namespace morph::kinds::replace_branch_with_switch {
namespace {

using Step = pb::TransformationReplaceBranchWithSwitch;

enum Form : uint8_t {
  kFalseArmIsDefault,
  kTrueArmIsDefault,
  // Both arms are cases, and a dead default falls through into one of them.
  kDeadDefaultBeforeTrueArm,
  kDeadDefaultBeforeFalseArm,
  kFormCount,
};

// The selector, and the dead default if there is one.
Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

size_t ids_needed(uint32_t form) { return form >= kDeadDefaultBeforeTrueArm ? 2 : 1; }

Refusal check_selection(const State& state, Block header) {
  REQUIRE(header.merge().is(spv::OpSelectionMerge) && header.terminator().is(spv::OpBranchConditional),
          "not_a_two_way_selection");
  REQUIRE_OK(check_structured(state.module));
  const ControlFlow& flow = state.analyses.flow(header);
  REQUIRE(flow.reachable(header), "block_is_unreachable");
  for (const Block arm : header.successors()) {
    if (arm == header.merge_block()) continue;
    REQUIRE(flow.in_construct(header, arm), "arm_leaves_construct");
    REQUIRE(keeps_to_itself(flow, header, arm), "arms_meet_before_merge");
  }
  // Only the innermost switch can be broken out of.
  REQUIRE(std::ranges::none_of(predecessors(flow.enclosing_switch(header).merge_block()),
                               [&](Block from) { return flow.in_construct(header, from); }),
          "break_would_cross_switch");
  return check_cases_may_regroup(state, header);
}

struct Plan {
  Block header;
  SwitchCase if_true;
  SwitchCase if_false;
};

Checked<Plan> check(const State& state, const Step& step) {
  const Module& module = state.module;
  REQUIRE(step.form() < kFormCount, "no_such_form");
  REQUIRE(fresh_ids(step).size() >= ids_needed(step.form()), "fresh_id_missing");
  const auto if_true = reliable_word(state, module.def(step.true_constant_id()));
  const auto if_false = reliable_word(state, module.def(step.false_constant_id()));
  REQUIRE(if_true && if_false, "not_an_integer_constant");
  REQUIRE(module.type_of(step.true_constant_id()) == module.type_of(step.false_constant_id()), "wrong_type");
  REQUIRE(*if_true != *if_false, "constants_are_equal");
  const Block header = module.block(step.block_id());
  REQUIRE_OK(check_selection(state, header));
  const std::vector<Block> arms = header.successors();
  return Plan{header, {*if_true, arms[0]}, {*if_false, arms[1]}};
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Inst branch = plan.header.terminator();
  Builder(module, plan.header.merge())
      .value(spv::OpSelect, module.def(step.true_constant_id()).type_id(), step.fresh_ids(0),
             {branch[0], step.true_constant_id(), step.false_constant_id()});
  module.set_operand(branch, 0, step.fresh_ids(0));

  const bool default_is_true = step.form() == kTrueArmIsDefault || step.form() == kDeadDefaultBeforeTrueArm;
  const SwitchCase& near_default = default_is_true ? plan.if_true : plan.if_false;
  Switch choice{plan.header, near_default.target, {default_is_true ? plan.if_false : plan.if_true}};
  if (step.form() >= kDeadDefaultBeforeTrueArm) {
    choice.cases.push_back(near_default);
    choice.default_target = add_detour(state, plan.header, step.fresh_ids(1), near_default.target);
    state.facts.dead_blocks.insert(step.fresh_ids(1));
  }
  choice.write(module);
}

void propose(Proposer& p) {
  const Block header =
      p.any_inst({spv::OpSelectionMerge}, [](Inst merge) { return merge.next().is(spv::OpBranchConditional); }).block();
  if (!header || !p.has_room_for_blocks(header.function()) || check_selection(p.state, header)) return;
  const Word if_true = any_literal(p);
  const Word other = any_literal(p);
  const bool is_signed = p.random.coin();
  Step step;
  step.set_block_id(header.id());
  step.set_true_constant_id(p.need_int(if_true, is_signed));
  step.set_false_constant_id(p.need_int(other == if_true ? other ^ 1 : other, is_signed));
  step.set_form(p.random.below(kFormCount));
  assign(step.mutable_fresh_ids(), p.fresh(ids_needed(step.form())));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Turns a two-way selection into a switch on one of two constants.",
    .why_safe = "The condition selects the constant whose case is the arm that it used to pick.",
    .sentence = "Turns the selection at {%block_id} into a switch on {%true_constant_id} or {%false_constant_id}.",
    .propose = propose,
    .follow_ups = "add_dead_switch_case add_case_fall_through replace_switch_case_with_branch add_dead_break "
                  "replace_opselect_with_conditional_branch add_dead_multi_level_break",
});

}  // namespace morph::kinds::replace_branch_with_switch
