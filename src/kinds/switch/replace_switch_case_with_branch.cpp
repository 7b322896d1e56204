#include "edit/flow/phis.h"
#include "edit/values/new_uses.h"
#include "kinds/flow_parts/selector.h"

// `case k: A; break; default: D` becomes `default: if (selector == k) { A; break; } D`. The switch stays, so that every
// break in A still has its target.
namespace morph::kinds::replace_switch_case_with_branch {
namespace {

using Step = pb::TransformationReplaceSwitchCaseWithBranch;

enum FreshId : uint8_t { kTestBlock, kComparison, kMergeBlock, kFreshIdCount };

struct Plan {
  Switch choice;
  Block target;
};

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

Refusal check_case(const State& state, const Switch& choice, Block target) {
  const Block header = choice.header;
  const ControlFlow& flow = state.analyses.flow(header);
  REQUIRE(choice.has_case_at(target) && target != choice.default_target, "not_a_case");
  REQUIRE(choice.literals_of(target) == 1, "case_has_several_literals");
  REQUIRE(!is_fallen_into(flow, header, target) &&
              (choice.default_target == header.merge_block() || !is_fallen_into(flow, header, choice.default_target)),
          "case_is_fallen_into");
  REQUIRE(keeps_to_itself(flow, header, target), "case_falls_through");
  REQUIRE_OK(check_new_operand(state, choice.selector(), header.terminator()));
  REQUIRE_SAFE(state.facts.is_dead(header) || state.facts.can_have_synonyms(choice.selector()),
               "irrelevant_value_read_twice");
  return check_cases_may_regroup(state, header);
}

Checked<Plan> check(const State& state, const Step& step) {
  REQUIRE(step.fresh_ids_size() >= kFreshIdCount, "fresh_id_missing");
  Checked<Switch> found = find_switch(state, state.module.block(step.block_id()));
  REQUIRE_OK(found.refusal);
  const Inst constant = state.module.def(step.constant_id());
  const auto literal = reliable_word(state, constant);
  REQUIRE(literal, "not_an_integer_constant");
  REQUIRE(constant.type() == found.plan.selector().type(), "wrong_type");
  REQUIRE(find_bool_type(state.module) != 0, "missing_type");
  const Block target = found.plan.target_of(*literal);
  REQUIRE_OK(check_case(state, found.plan, target));
  return Plan{std::move(found.plan), target};
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  Switch choice = plan.choice;
  const Block header = choice.header;
  const Block old_default = choice.default_target;
  const Block test = module.add_block_after(header, step.fresh_ids(kTestBlock));
  const Block merge = add_detour(state, header, step.fresh_ids(kMergeBlock), old_default);
  remove_incoming(module, old_default, header.id());
  rename_predecessor(module, plan.target, header.id(), test.id());
  if (state.facts.is_dead(header)) state.facts.dead_blocks.insert(test.id());

  Builder builder(module, test);
  builder.value(spv::OpIEqual, find_bool_type(module), step.fresh_ids(kComparison),
                {choice.selector().id(), step.constant_id()});
  builder.selection_merge(merge.id());
  builder.branch_if(step.fresh_ids(kComparison), plan.target.id(), merge.id());

  std::erase_if(choice.cases, [&](const SwitchCase& entry) { return entry.target == plan.target; });
  choice.write(module);
  retarget(module, header.terminator(), old_default.id(), test.id());
}

void propose(Proposer& p) {
  const Block header = p.any_inst({spv::OpSwitch}, [](Inst branch) { return branch.size() > 2; }).block();
  const Checked<Switch> found = find_switch(p.state, header);
  if (found.refusal || !p.has_room_for_blocks(header.function(), 2)) return;
  const SwitchCase picked = p.random.pick(found.plan.cases);
  if (check_case(p.state, found.plan, picked.target)) return;
  p.need_bool_type();
  Step step;
  step.set_block_id(header.id());
  step.set_constant_id(p.need_scalar(found.plan.selector().type_id(), picked.literal));
  assign(step.mutable_fresh_ids(), p.fresh(kFreshIdCount));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Moves a case of a switch into the default, behind a comparison and a branch.",
    .why_safe = "Its literal now leads to the default, where the comparison picks the same code.",
    .sentence = "Makes the switch at {%block_id} test for its case {%constant_id} with a branch in the default.",
    .propose = propose,
    .weight = 6,
    .follow_ups =
        "replace_switch_case_with_branch add_dead_break add_dead_multi_level_break invert_comparison_operator",
});

}  // namespace morph::kinds::replace_switch_case_with_branch
