#include "kinds/dead/fixed_choice.h"

#include "edit/values/new_uses.h"

namespace morph::kinds {

Checked<uint64_t> check_fixed(const State& state, Inst value) {
  const std::optional<uint64_t> bits = fixed_bits(state.facts, value);
  REQUIRE(bits, "value_is_not_fixed");
  REQUIRE(can_gain_synonyms(state, value), "value_cannot_have_synonyms");
  REQUIRE(state.analyses.traits(value.type()).is_data(), "type_is_not_data");
  return *bits;
}

Checked<uint64_t> check_counterpart(const State& state, Inst constant, Inst value) {
  const std::optional<uint64_t> bits = constant_bits(constant);
  REQUIRE(bits, "not_a_constant");
  REQUIRE(constant.type() == value.type(), "wrong_type");
  REQUIRE(state.facts.can_have_synonyms(constant), "value_cannot_have_synonyms");
  return *bits;
}

Inst any_fixed_value(Proposer& p, const Sampler::Filter& accept) {
  constexpr int kDraws = 16;
  const std::map<Id, Words>& fixed = p.facts.fixed_values;
  for (int draw = 0; draw < kDraws && !fixed.empty(); ++draw) {
    const Id near = p.random.below(uint64_t{fixed.rbegin()->first} + 1);
    const Inst value = p.module.def(fixed.lower_bound(near)->first);
    if (accept(value) && !check_fixed(p.state, value).refusal) return value;
  }
  return {};
}

}  // namespace morph::kinds
