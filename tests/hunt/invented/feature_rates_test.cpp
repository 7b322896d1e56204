#include "hunt/invented/feature_rates.h"

#include <gtest/gtest.h>

#include "hunt/invented/inventions.h"
#include "hunt/results/traits.h"
#include "spirv/environment.h"

namespace morph::test {
namespace {

using invent::Feature;
using invent::Stage;

TEST(FeatureRates, OnlyWhatATargetKeepsRefusingBecomesRare) {
  hunt::FeatureRates rates;
  Random random(1);
  for (int shader = 0; shader < 300; ++shader) {
    invent::FeatureSet used;
    used.set(Feature::Atomics, random.percent(30));
    used.set(Feature::Textures, random.percent(30));
    const Stage stage = invent::draw_stage(random);
    rates.learn(stage, used, !used.has(Feature::Atomics) && stage != Stage::Fragment);
  }
  const auto percent = [&](Feature feature) { return rates.percents()[static_cast<size_t>(feature)]; };
  EXPECT_LT(percent(Feature::Atomics), 5U);
  EXPECT_GT(percent(Feature::Atomics), 0U);
  EXPECT_GT(percent(Feature::Textures), 60U);
  EXPECT_EQ(percent(Feature::Int64), 100U);
  int fragments = 0;
  for (int draw = 0; draw < 200; ++draw) fragments += rates.draw_stage(random) == Stage::Fragment;
  EXPECT_LT(fragments, 15);
}

TEST(InventedFeatures, AGapInALayoutNeedsPadding) {
  std::vector<uint32_t> percents(invent::kFeatures.size(), 100);
  const auto count_with_gaps = [&] {
    size_t count = 0;
    for (uint64_t seed = 0; seed < 30; ++seed) {
      const invent::Invention invention =
          invent::invent({.seed = seed, .instructions = 100, .feature_percents = percents});
      count += static_cast<size_t>(std::ranges::count(hunt::traits_of(invention.words), hunt::kGapInLayout));
    }
    return count;
  };
  EXPECT_GT(count_with_gaps(), 5U);
  percents[static_cast<size_t>(Feature::Padding)] = 0;
  EXPECT_EQ(count_with_gaps(), 0U);
}

TEST(InventedFeatures, KeepWithinWhatATargetTakes) {
  const invent::Allowed command = hunt::allowed_for({.sort = &hunt::sorts::command()}, {});
  EXPECT_TRUE(command.features.names().empty());
  EXPECT_EQ(command.highest_version, spirv_version(1, 3));

  const invent::Allowed told = hunt::allowed_for({.sort = &hunt::sorts::spirv_opt(), .allow = {"spv1.4,Int16"}},
                                                 parse_features({"spv1.4,Int16"}));
  EXPECT_EQ(told.features.names(), std::vector<std::string>{"Int16"});
  EXPECT_EQ(told.highest_version, spirv_version(1, 4));

  const invent::Allowed driver = hunt::allowed_for({.sort = &hunt::sorts::vulkan()}, parse_features({"Int64"}));
  EXPECT_FALSE(driver.features.has(Feature::Float16));
  EXPECT_FALSE(driver.features.has(Feature::GroupNonUniformShuffle));
  EXPECT_FALSE(driver.features.has(Feature::BeforeLegalisation));
  EXPECT_TRUE(hunt::allowed_for({.sort = &hunt::sorts::spirv_opt()}, every_feature())
                  .features.has(Feature::BeforeLegalisation));
}

}  // namespace
}  // namespace morph::test
