#include "invent/policy.h"

#include <algorithm>

#include "invent/stages/stage.h"
#include "spirv/environment.h"
#include "spirv/grammar.h"

namespace morph::invent {
namespace {

Word draw_version(const Allowed& allowed, Random& random) {
  // Most features need a later version, and most targets take one.
  const Word highest = minor_version_of(allowed.highest_version);
  return spirv_version(1, std::min(highest, random.pick({0U, 0U, 1U, 2U, 3U, 3U, 3U, 4U, 4U, 5U, 5U, 5U, 6U, 6U, 6U})));
}

FeatureSet draw_features(const Options& options, Stage stage, Word version, Random& random) {
  FeatureSet features;
  for (size_t index = 0; index < kFeatures.size(); ++index) {
    const FeatureRow& row = kFeatures[index];
    const uint32_t scale = options.feature_percents.empty() ? 100 : options.feature_percents[index];
    // Sampling is what fragment shaders are for.
    const uint32_t percent = row.percent * (row.feature == Feature::Textures && stage == Stage::Fragment ? 2 : 1);
    const bool is_drawn = random.below(uint64_t{100} * 100) < percent * scale;
    const bool is_allowed = row.sort == FeatureRow::Sort::Basic || options.allowed.features.has(row.feature);
    features.set(row.feature, is_drawn && is_allowed && row.minor_version <= minor_version_of(version));
  }
  // Older SPIRV-Tools could not validate these two.
  if (op_info("OpUntypedVariableKHR") == nullptr) features.set(Feature::UntypedPointers, false);
  const bool takes_matrices = op_info("OpCooperativeMatrixMulAddKHR") != nullptr && stage == Stage::Compute &&
                              options.allowed.features.has(Feature::Float16) &&
                              options.allowed.features.has(Feature::VulkanMemoryModel);
  if (!takes_matrices) features.set(Feature::CooperativeMatrices, false);
  if (features.has(Feature::CooperativeMatrices)) features.set(Feature::VulkanMemoryModel);
  if (stage != Stage::Compute) features.set(Feature::WorkgroupMemoryExplicitLayoutKHR, false);
  return features;
}

std::vector<uint32_t> draw_widths(const Policy& policy, std::initializer_list<std::pair<Feature, uint32_t>> others,
                                  Random& random) {
  std::vector<uint32_t> widths = {32};
  for (const auto& [feature, width] : others) {
    if (policy.has(feature)) widths.insert(widths.end(), random.pick({1U, 1U, 2U, 5U}), width);
  }
  return widths;
}

}  // namespace

size_t Weights::draw(Random& random) const {
  return static_cast<size_t>(std::ranges::upper_bound(sums_, random.below(total())) - sums_.begin());
}

Policy draw_policy(const Options& options, Random& random) {
  using enum Feature;
  Policy policy;
  policy.stage = options.stage.value_or(draw_stage(random, options.allowed));
  policy.version = std::max(draw_version(options.allowed, random), least_version_of(policy.stage));
  policy.features = draw_features(options, policy.stage, policy.version, random);
  policy.instructions = options.instructions.value_or(random.between(150, 1100));
  policy.avoided_operations = options.avoided_operations;

  policy.int_widths = draw_widths(policy, {{Int8, 8}, {Int16, 16}, {Int64, 64}}, random);
  policy.float_widths = draw_widths(policy, {{Float16, 16}, {Float64, 64}}, random);
  policy.lanes.assign(random.pick({1U, 1U, 2U, 3U, 8U}), 1);
  for (uint32_t count = random.between(1, 2); count > 0; --count) policy.lanes.push_back(random.between(2, 4));

  policy.floats = random.pick({0U, 10U, 30U, 50U, 70U, 85U, 95U, 95U});
  policy.signed_ints = random.pick({0U, 30U, 50U, 70U, 100U});
  policy.small_ints = random.pick({10U, 40U, 80U});
  policy.ragged_floats = random.pick({0U, 0U, 10U, 50U});
  policy.mixed_signs = policy.has(MixedSigns) ? random.pick({0U, 15U, 50U}) : 0;
  policy.constants = random.pick({10U, 20U, 20U, 35U, 35U, 50U, 85U});
  policy.repeats = random.pick({2U, 5U, 15U});
  policy.dynamic_indices = random.pick({10U, 50U, 90U});
  policy.nulls = random.pick({0U, 4U, 20U});
  policy.specialised = policy.has(Specialisation) ? random.pick({15U, 35U, 70U}) : 0;
  policy.uniform_inputs = random.pick({10U, 30U, 60U});
  policy.spills = random.pick({0U, 0U, 0U, 10U, 30U, 80U});
  policy.direct_stores = random.pick({0U, 20U, 90U});
  policy.hints = random.pick({0U, 10U, 50U});

  policy.operand_depth = random.between(1, 3);
  policy.nesting = random.between(1, 4);
  policy.most_points = random.pick({64U, 96U, 160U});
  return policy;
}

}  // namespace morph::invent
