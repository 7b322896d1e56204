#include "edit/values/new_uses.h"
#include "kinds/dead/fixed_choice.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::record_fixed_value_synonym {
namespace {

using Step = pb::TransformationRecordFixedValueSynonym;

Checked<> check(const State& state, const Step& step) {
  const Inst value = state.module.def(step.value_id());
  const Checked<uint64_t> fixed = check_fixed(state, value);
  REQUIRE_OK(fixed.refusal);
  const Checked<uint64_t> constant = check_counterpart(state, state.module.def(step.constant_id()), value);
  REQUIRE_OK(constant.refusal);
  REQUIRE(fixed.plan == constant.plan, "constant_holds_another_value");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.facts.add_synonym(state.module, step.value_id(), step.constant_id());
}

// A use of the value's constant that the value may take over.
Use any_use_to_take(Proposer& p, Inst value) {
  const Id constant = find_scalar(p.state, value.type(), fixed_bits(p.facts, value).value_or(0));
  const Use use = constant != 0 ? p.any_use(constant) : Use();
  return use && !check_computed_replacement(p.state, use) && p.state.analyses.available_at(value, use) ? use : Use();
}

void propose(Proposer& p) {
  Use use;
  const Inst value = any_fixed_value(p, [&](Inst one) { return static_cast<bool>(use = any_use_to_take(p, one)); });
  if (!value) return;
  Step step;
  step.set_value_id(value.id());
  step.set_constant_id(use.id());
  if (p.facts.synonyms.are_synonyms(value.id(), use.id()) || p.submit(step)) submit_replacement(p, use, value.id());
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Notes that a computed value is a synonym of a constant.",
    .why_safe = "The value is fixed at that constant for the bound inputs, and only the facts change.",
    .sentence = "Notes that {%value_id} always equals the constant {%constant_id} for the bound inputs.",
    .prepares = true,
    .propose = propose,
    .weight = 16,
    .follow_ups = "record_fixed_value_synonym replace_id_with_synonym",
});

}  // namespace morph::kinds::record_fixed_value_synonym
