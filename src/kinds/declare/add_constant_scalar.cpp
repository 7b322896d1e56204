#include <algorithm>

#include "analysis/comparisons.h"
#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_constant_scalar {
namespace {

using Step = pb::TransformationAddConstantScalar;

Checked<> check(const State& state, const Step& step) {
  const Type type = state.module.type(step.type_id());
  REQUIRE(type.is_number(), "not_a_number_type");
  REQUIRE_OK(check_material(state, type));
  REQUIRE(!step.word().empty(), "words_do_not_fit_type");
  const uint64_t bits = step.word(0) | uint64_t{step.word(step.word_size() - 1)} << 32;
  REQUIRE(std::ranges::equal(step.word(), constant_words(type, bits)), "words_do_not_fit_type");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpConstant, step.type_id(), step.fresh_id(), to_words(step.word()));
  if (step.is_irrelevant()) state.facts.irrelevant_ids.insert(step.fresh_id());
}

// Folding rules go wrong at the ends of a type's range.
uint64_t boundary_integer(Random& random, uint32_t width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  const uint64_t power = uint64_t{1} << random.below(width);
  return random.pick<uint64_t>({0, 1, 2, 3, width - 1, width, power, power - 1, sign, sign - 1, width_mask(width)});
}

// A power of two near 1, of either sign, or one and a half times that.
uint64_t modest_float(Random& random, Type type) {
  const uint64_t one = bits_of_one(type);
  const uint64_t exponent_step = bits_of_smallest_normal(type);
  const uint64_t magnitude = one - 3 * exponent_step + random.below(16) * (exponent_step / 2);
  return magnitude | (random.coin() ? uint64_t{1} << (type.width() - 1) : 0);
}

void propose(Proposer& p) {
  const Type type = p.any_material_type().scalar();
  if (!type.is_number()) return;
  p.need_scalar(type.id(), type.is_int() ? boundary_integer(p.random, type.width()) : modest_float(p.random, type));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares an integer or float constant.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares the constant {%fresh_id} of type {%type_id} with the words {word}{is_irrelevant?, whose "
                "value is irrelevant|}.",
    .prepares = true,
    .propose = propose,
    .weight = 3,
});

}  // namespace morph::kinds::add_constant_scalar
