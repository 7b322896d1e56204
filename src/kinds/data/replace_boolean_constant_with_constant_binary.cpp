#include <algorithm>
#include <compare>

#include "analysis/comparisons.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/obfuscation.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::replace_boolean_constant_with_constant_binary {
namespace {

using Step = pb::TransformationReplaceBooleanConstantWithConstantBinary;

// Integers are compared as their type is signed or not.
spv::Op integer_opcode(const Relation& relation, Type type) {
  return type.is_signed() ? relation.for_signed : relation.for_unsigned;
}

bool has_opcode(const Relation& relation, Type type, spv::Op opcode) {
  if (type.is_float()) return opcode == relation.ordered || opcode == relation.unordered;
  return opcode == integer_opcode(relation, type);
}

uint64_t bits_of(Inst constant) { return constant_bits(constant).value_or(0); }

std::partial_ordering compare(Inst left, Inst right) {
  return order_of(left.type(), bits_of(left), bits_of(right), left.type().is_signed());
}

Checked<Use> check(const State& state, const Step& step) {
  const Use use = find_use(state.module, step.id_use_descriptor());
  REQUIRE_OK(check_computed_replacement(state, use));
  const Inst constant = state.module.def(use.id());
  REQUIRE(constant.is(spv::OpConstantTrue, spv::OpConstantFalse), "not_a_boolean_constant");
  const Inst left = state.module.def(step.lhs_id());
  const Inst right = state.module.def(step.rhs_id());
  REQUIRE(left.is(spv::OpConstant) && right.is(spv::OpConstant), "not_a_constant");
  const Type type = left.type();
  REQUIRE(type == right.type() && type.is_number() && state.analyses.traits(type).is_data(), "wrong_type");
  const auto relation = std::ranges::find_if(
      kOrderings, [&](const Relation& one) { return has_opcode(one, type, to_opcode(step.opcode())); });
  REQUIRE(relation != kOrderings.end(), "wrong_opcode");
  const std::partial_ordering order = compare(left, right);
  REQUIRE(order != std::partial_ordering::unordered, "float_not_finite");
  REQUIRE(relation->holds(order) == constant.is(spv::OpConstantTrue), "comparison_gives_other_value");
  REQUIRE_SAFE(!is_denormal(type, bits_of(left)) && !is_denormal(type, bits_of(right)), "denormal_compared");
  REQUIRE_SAFE(!state.facts.is_irrelevant(left) && !state.facts.is_irrelevant(right), "irrelevant_value_matters");
  return use;
}

void apply(State& state, const Step& step, const Use& use) {
  const Id id = Builder(state.module, site_for(use))
                    .value(to_opcode(step.opcode()), state.module.def(use.id()).type_id(),
                           step.fresh_id_for_binary_operation(), {step.lhs_id(), step.rhs_id()});
  state.module.set_operand(use.inst(), use.word(), id);
}

Type any_compared_type(Proposer& p) {
  const std::vector<UniformFact>& uniforms = p.facts.uniforms.all();
  if (!uniforms.empty() && p.random.percent(90)) return p.module.type(uniforms[p.random.below(uniforms.size())].type);
  // Without uniforms, only integers can be hidden any further.
  const Type found = p.any_material_type().scalar();
  return found.is_number() && p.random.percent(30) ? found : p.module.type(p.need_int_type(32, p.random.coin()));
}

Inst any_compared_constant(Proposer& p, Type type) {
  if (const Id known = p.random.percent(85) ? any_uniform_constant(p, type) : 0) return p.module.def(known);
  return p.module.def(
      p.need_scalar(type.id(), p.random.below(2) * bits_of_one(type) + (type.is_int() ? p.random.below(4) : 0)));
}

void propose(Proposer& p) {
  const Use use = any_boolean_use(p);
  if (!use) return;
  const Type type = any_compared_type(p);
  const Inst left = any_compared_constant(p, type);
  const Inst right = any_compared_constant(p, type);
  if (!left || !right) return;
  // Of the four comparisons, two hold and two do not.
  size_t which = p.random.below(kOrderings.size());
  while (kOrderings[which].holds(compare(left, right)) != p.module.def(use.id()).is(spv::OpConstantTrue)) {
    which = (which + 1) % kOrderings.size();
  }
  const Relation& relation = kOrderings[which];
  const Id id = p.fresh();
  Step step;
  *step.mutable_id_use_descriptor() = describe(use);
  step.set_lhs_id(left.id());
  step.set_rhs_id(right.id());
  step.set_opcode(type.is_int() ? integer_opcode(relation, type)
                                : p.random.pick({relation.ordered, relation.unordered}));
  step.set_fresh_id_for_binary_operation(id);
  if (!p.submit(step)) return;
  const uint32_t first = p.random.below(2);
  hide_number(p, Use(p.module.def(id), first));
  if (p.random.percent(40)) hide_number(p, Use(p.module.def(id), 1 - first));
}

Ids fresh_ids(const Step& step) { return {step.fresh_id_for_binary_operation()}; }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Replaces a use of true or false by a comparison of two constants.",
    .why_safe = "The comparison always gives that value.",
    .sentence = "Replaces {id_use_descriptor} by {%fresh_id_for_binary_operation}, the {op:opcode} of {%lhs_id} and "
                "{%rhs_id}.",
    .propose = propose,
    .weight = 30,
    .follow_ups = "replace_boolean_constant_with_constant_binary replace_constant_with_uniform "
                  "invert_comparison_operator",
});

}  // namespace morph::kinds::replace_boolean_constant_with_constant_binary
