#include "hunt/campaign/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "engine/generate.h"
#include "kinds/registry.h"
#include "support/places.h"

namespace morph::test {
namespace {

uint32_t percent_of(const hunt::KindRates& rates, std::string_view kind) {
  return rates.percents().at(static_cast<size_t>(kind_named(kind) - all_kinds().data()));
}

// Teaches the rates 30 variants of each of two kinds. `observe` says what the compiler did with one.
template <typename Observe>
void teach(hunt::KindRates& rates, const std::array<std::string, 2>& kinds, const Observe& observe) {
  const Original original = read_original(source_folder() / "shaders" / "bit_mixer.frag.spv");
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Variant variant = generate(original, {.seed = seed, .steps = 10, .only_kinds = {kinds.at(seed % 2)}});
    hunt::Observation seen;
    observe(seed, variant, seen);
    rates.learn(variant, seen);
  }
}

TEST(Search, FavoursTheKindWhoseVariantsGiveNewShapes) {
  hunt::KindRates rates;
  EXPECT_TRUE(rates.percents().empty());
  teach(rates, {"add_algebraic_synonym", "set_selection_control"},
        [](uint64_t, const Variant& variant, hunt::Observation& seen) { seen.output = variant.words; });
  EXPECT_GT(percent_of(rates, "add_algebraic_synonym"), percent_of(rates, "set_selection_control"));
  EXPECT_GT(percent_of(rates, "set_selection_control"), 0U);
  EXPECT_EQ(percent_of(rates, "peel_loop"), 100U);
}

TEST(Search, FavoursNewFailuresOverAKnownOne) {
  hunt::KindRates rates;
  teach(rates, {"split_block", "set_selection_control"}, [](uint64_t seed, const Variant&, hunt::Observation& seen) {
    seen.conclude(hunt::Verdict::Crash, "", seed % 2 == 0 ? std::to_string(seed) : "the same bug");
  });
  EXPECT_GT(percent_of(rates, "split_block"), 100U);
  EXPECT_LT(percent_of(rates, "set_selection_control"), 100U);
}

TEST(Search, RatesDecideTheMixOfKinds) {
  const Original original = read_original(source_folder() / "shaders" / "bit_mixer.frag.spv");
  GenerateOptions options{.steps = 200, .all_proposers = true};
  const auto splits = [&] {
    return std::ranges::count_if(generate(original, options).log.transformation(),
                                 &pb::Transformation::has_split_block);
  };
  const auto usual = splits();
  options.kind_percents.assign(all_kinds().size(), 20);
  options.kind_percents[static_cast<size_t>(kind_named("split_block") - all_kinds().data())] = 5000;
  EXPECT_GT(splits(), 2 * usual);
}

}  // namespace
}  // namespace morph::test
