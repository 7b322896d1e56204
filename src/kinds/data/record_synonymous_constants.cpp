#include <algorithm>

#include "analysis/operands.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::record_synonymous_constants {
namespace {

using Step = pb::TransformationRecordSynonymousConstants;

// For two constants whose types hold the same bits. A null composite stands for each of its own parts.
bool hold_equal_values(Inst first, Inst second) {
  // Composites can share parts, so a small module could hold a huge tree.
  constexpr size_t kMostPairs = 1 << 16;
  std::vector<std::pair<Inst, Inst>> pairs = {{first, second}};
  for (size_t next = 0; next < pairs.size(); ++next) {
    const auto [a, b] = pairs[next];
    if (!is_constant(a) || !is_constant(b) || pairs.size() > kMostPairs) return false;
    const bool a_has_parts = a.is(spv::OpConstantComposite);
    const bool b_has_parts = b.is(spv::OpConstantComposite);
    if (!a_has_parts && !b_has_parts && constant_bits(a).value_or(0) != constant_bits(b).value_or(0)) return false;
    for (uint32_t i = 0; i < std::max(a_has_parts ? a.size() : 0, b_has_parts ? b.size() : 0); ++i) {
      pairs.emplace_back(a_has_parts ? a.def(i) : a, b_has_parts ? b.def(i) : b);
    }
  }
  return true;
}

Checked<> check(const State& state, const Step& step) {
  const Inst first = state.module.def(step.constant1_id());
  const Inst second = state.module.def(step.constant2_id());
  REQUIRE(is_constant(first) && is_constant(second), "not_a_constant");
  REQUIRE(first != second, "same_id_twice");
  REQUIRE(state.facts.can_have_synonyms(first) && state.facts.can_have_synonyms(second), "value_cannot_have_synonyms");
  REQUIRE(holds_same_bits(first.type(), second.type()), "wrong_type");
  REQUIRE(state.analyses.traits(first.type()).is_data(), "type_is_not_data");
  REQUIRE(hold_equal_values(first, second), "constants_differ");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.facts.add_synonym(state.module, step.constant1_id(), step.constant2_id());
}

bool is_all_zero(Inst constant) {
  if (!constant.is(spv::OpConstantComposite)) return constant.is(spv::OpConstantNull) || constant_bits(constant) == 0U;
  return std::ranges::all_of(constant.operands(), [&](Id part) { return is_all_zero(constant.module().def(part)); });
}

// 0 if a lane has no known value.
Id need_other_signedness(Proposer& p, Inst constant) {
  const Type type = constant.type();
  const Id lane_type = p.need_int_type(type.width(), !type.is_signed());
  if (!type.is_vector()) return p.need_scalar(lane_type, constant_bits(constant).value_or(0));
  Ids lanes;
  for (uint32_t i = 0; i < type.lanes(); ++i) {
    const auto bits = constant.is(spv::OpConstantNull) ? 0 : constant_bits(constant.def(i));
    if (!bits) return 0;
    lanes.push_back(p.need_scalar(lane_type, *bits));
  }
  return p.need_composite(p.need_vector_type(lane_type, type.lanes()), lanes);
}

// Null for zero and zero for null, or unsigned for signed and signed for unsigned.
Id need_other_spelling(Proposer& p, Use use) {
  const Inst constant = p.module.def(use.id());
  const bool may_change_sign = p.options.mix_signedness && constant.type().scalar().is_int() &&
                               ignores_signedness(use) && !p.module.has_capability(spv::CapabilityKernel);
  if (is_all_zero(constant) && (!may_change_sign || p.random.coin())) {
    return constant.is(spv::OpConstantNull) ? p.need_zero(constant.type_id()) : p.need_null(constant.type_id());
  }
  return may_change_sign ? need_other_signedness(p, constant) : 0;
}

void propose(Proposer& p) {
  const Use use = any_replaceable_use(p, [&](Inst value) {
    return is_constant(value) && p.facts.can_have_synonyms(value) && is_small_data(p.state, value) &&
           (value.type().scalar().is_int() || is_all_zero(value));
  });
  const Id other = use ? need_other_spelling(p, use) : 0;
  if (other == 0) return;
  Step step;
  step.set_constant1_id(use.id());
  step.set_constant2_id(other);
  if (p.facts.synonyms.are_synonyms(use.id(), other) || p.submit(step)) submit_replacement(p, use, other);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Notes that two constants are synonyms, such as zero and null, or a signed and an unsigned 1.",
    .why_safe = "They hold the same bits, and only the facts change.",
    .sentence = "Notes that the constants {%constant1_id} and {%constant2_id} are synonyms.",
    .prepares = true,
    .propose = propose,
    .weight = 10,
    .follow_ups = "record_synonymous_constants replace_id_with_synonym",
});

}  // namespace morph::kinds::record_synonymous_constants
