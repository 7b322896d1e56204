#include <algorithm>

#include "analysis/comparisons.h"
#include "edit/values/new_uses.h"
#include "kinds/dead/fixed_choice.h"
#include "kinds/value_parts/obfuscation.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::compare_fixed_value {
namespace {

using Step = pb::TransformationCompareFixedValue;

Checked<bool> outcome_of(spv::Op opcode, Type type, uint64_t left, uint64_t right) {
  const auto* relation = std::ranges::find_if(
      kRelations, [&](const Relation& one) { return std::ranges::count(one.opcodes_for(type), opcode) != 0; });
  REQUIRE(relation != std::end(kRelations), "wrong_opcode");
  const std::partial_ordering order = order_of(type, left, right, type.is_int() && opcode == relation->for_signed);
  REQUIRE(order != std::partial_ordering::unordered, "float_not_finite");
  REQUIRE(!is_denormal(type, left) && !is_denormal(type, right), "denormal_compared");
  return relation->holds(order);
}

struct Plan {
  Inst site;
  // The constant that the comparison always equals.
  Id outcome = 0;
};

Checked<Plan> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.insert_before());
  const Inst value = state.module.def(step.value_id());
  REQUIRE_OK(check_site(site));
  REQUIRE(!state.facts.is_dead(site.block()), "block_is_dead");
  const Checked<uint64_t> left = check_fixed(state, value);
  REQUIRE_OK(left.refusal);
  REQUIRE_OK(check_new_operand(state, value, site));
  const Checked<uint64_t> right = check_counterpart(state, state.module.def(step.constant_id()), value);
  REQUIRE_OK(right.refusal);
  const Checked<bool> outcome = outcome_of(to_opcode(step.opcode()), value.type(), left.plan, right.plan);
  REQUIRE_OK(outcome.refusal);
  const Plan plan{site, find_bool(state, outcome.plan)};
  REQUIRE(plan.outcome != 0, "missing_constant");
  return plan;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Builder(state.module, plan.site)
      .value(to_opcode(step.opcode()), state.module.def(plan.outcome).type_id(), step.fresh_id(),
             {step.value_id(), step.constant_id()});
  state.facts.add_synonym(state.module, step.fresh_id(), plan.outcome);
}

// Mostly at the value or right beside it, where a range analysis that is off by one decides wrongly.
uint64_t any_bound(Random& random, Type type, uint64_t bits) {
  if (type.is_bool()) return random.below(2);
  return random.pick<uint64_t>({bits, bits, bits + 1, bits - 1, 0, bits_of_one(type)}) & width_mask(type.width());
}

// OpNop if none of a few gives the wanted outcome.
spv::Op any_opcode(Random& random, Type type, uint64_t left, uint64_t right, bool wanted) {
  for (int tries = 0; tries < 12; ++tries) {
    const std::vector<spv::Op> opcodes = random.pick(kRelations).opcodes_for(type);
    const spv::Op opcode = opcodes.empty() ? spv::OpNop : random.pick(opcodes);
    const Checked<bool> outcome = outcome_of(opcode, type, left, right);
    if (!outcome.refusal && outcome.plan == wanted) return opcode;
  }
  return spv::OpNop;
}

void propose(Proposer& p) {
  const Use use = p.facts.fixed_values.empty() || !p.has_room(2) ? Use() : any_boolean_use(p);
  if (!use || !p.facts.can_have_synonyms(p.module.def(use.id()))) return;
  const Inst site = site_for(use);
  if (p.facts.is_dead(site.block())) return;
  Inst value = p.any_value(site, [&](Inst near) { return !check_fixed(p.state, near).refusal; });
  if (!value) value = any_fixed_value(p, [&](Inst far) { return p.state.analyses.available_before(far, site); });
  if (!value) return;
  const uint64_t bits = fixed_bits(p.facts, value).value_or(0);
  const uint64_t bound = any_bound(p.random, value.type(), bits);
  const spv::Op opcode =
      any_opcode(p.random, value.type(), bits, bound, p.module.def(use.id()).is(spv::OpConstantTrue));
  if (opcode == spv::OpNop) return;
  Step step;
  step.set_value_id(value.id());
  step.set_constant_id(p.need_scalar(value.type_id(), bound));
  step.set_opcode(opcode);
  *step.mutable_insert_before() = describe(site);
  const Id id = p.fresh();
  step.set_fresh_id(id);
  if (p.submit(step)) submit_replacement(p, use, id);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Compares a computed value with a constant, as a synonym of true or false that no compiler can fold.",
    .why_safe = "The value is fixed for the bound inputs, so the comparison always goes the same way.",
    .sentence = "Computes {%fresh_id}, the {op:opcode} of {%value_id}, which is fixed for the bound inputs, and "
                "{%constant_id}.",
    .propose = propose,
    .weight = 30,
    .follow_ups = "compare_fixed_value invert_comparison_operator replace_id_with_synonym",
});

}  // namespace morph::kinds::compare_fixed_value
