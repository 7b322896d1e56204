#include "hunt/invented/feature_rates.h"

#include <algorithm>

namespace morph::hunt {
namespace {

constexpr uint32_t kLeastPercent = 3;
// In shaders: how much evidence the belief that a feature makes no difference is worth.
constexpr double kBenefitOfTheDoubt = 2;

}  // namespace

// A feature is measured against the shaders without it, so that it takes no blame for what all of them share.
uint32_t FeatureRates::percent_for(const Record& with) const {
  const double without = (all_.went_through - with.went_through + 1) / (all_.tried - with.tried + 1);
  const double ratio = (with.went_through + kBenefitOfTheDoubt * without) / (with.tried + kBenefitOfTheDoubt) / without;
  return static_cast<uint32_t>(std::clamp(100 * ratio * ratio, double{kLeastPercent}, 100.0));
}

std::vector<uint32_t> FeatureRates::percents() const {
  const std::scoped_lock lock(mutex_);
  std::vector<uint32_t> percents;
  percents.reserve(features_.size());
  for (const Record& record : features_) percents.push_back(percent_for(record));
  return percents;
}

invent::Stage FeatureRates::draw_stage(Random& random, const invent::Allowed& allowed) const {
  const std::scoped_lock lock(mutex_);
  for (;;) {
    const invent::Stage stage = invent::draw_stage(random, allowed);
    if (random.percent(percent_for(stages_[static_cast<size_t>(stage)]))) return stage;
  }
}

void FeatureRates::learn(invent::Stage stage, const invent::FeatureSet& used, bool went_through) {
  const std::scoped_lock lock(mutex_);
  const auto count = [&](Record& record) {
    ++record.tried;
    record.went_through += went_through ? 1 : 0;
  };
  count(all_);
  count(stages_[static_cast<size_t>(stage)]);
  for (size_t index = 0; index < features_.size(); ++index) {
    if (used.has(invent::kFeatures[index].feature)) count(features_[index]);
  }
}

}  // namespace morph::hunt
