#include "kinds/value_parts/known_values.h"

#include "edit/values/new_uses.h"

namespace morph::kinds {

std::optional<bool> known_truth(const State& state, Inst condition) {
  if (!condition.type().is_bool() || !state.facts.can_have_synonyms(condition)) return std::nullopt;
  if (is_constant(condition)) return condition.is(spv::OpConstantTrue);
  for (const bool truth : {true, false}) {
    if (state.facts.synonyms.are_synonyms(condition.id(), find_bool(state, truth))) return truth;
  }
  return std::nullopt;
}

Id any_known_condition(Proposer& p, Inst site) {
  const Inst computed = p.value_of_type(site, find_bool_type(p.module), [&](Inst value) {
    return !is_constant(value) && known_truth(p.state, value).has_value();
  });
  return computed ? computed.id() : p.need_bool(p.random.coin());
}

Refusal check_synonym_of(const State& state, Inst value, Inst site) {
  REQUIRE_OK(check_new_synonym(state, value, site));
  REQUIRE(is_small_data(state, value) && !state.analyses.traits(value.type()).interface, "wrong_type");
  return {};
}

Aggregate aggregate_around(Proposer& p, const Subject& subject) {
  constexpr uint32_t kMostScalars = 16;
  const Type type = subject.value.type();
  const TypeTraits traits = p.state.analyses.traits(type);
  if (type.is_array() || type.is_struct()) return {subject.value, {}};
  if (!traits.is_material() || traits.scalars > kMostScalars) return {};
  Ids parts(p.random.between(1, 3), subject.value.id());
  const uint32_t index = p.random.below(parts.size());
  for (uint32_t other = 0; other < parts.size(); ++other) {
    const Inst filler = other == index ? Inst() : p.value_of_type(subject.site, type.id());
    if (filler) parts[other] = filler.id();
  }
  const Id whole = p.random.coin() ? p.need_struct_type(Ids(parts.size(), type.id()))
                                   : p.need_array_type(type.id(), static_cast<uint32_t>(parts.size()));
  return {p.module.def(submit_construct(p, subject.site, whole, parts)), {index}};
}

}  // namespace morph::kinds
