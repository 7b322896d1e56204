#include "hunt/campaign/search.h"

#include <algorithm>

#include "hunt/campaign/shapes.h"
#include "kinds/registry.h"

namespace morph::hunt {
namespace {

// Size stands for the compiler's time, so that a seed gives the same hunt on a slow machine.
constexpr double kWordsThatCostAStart = 3000;
constexpr uint64_t kVariantsBeforeLearning = 50;
// In variants: the evidence that each kind starts with.
constexpr double kPriorEvidence = 0.05;
constexpr double kShareOfTheLatestVariant = 0.03;
constexpr double kMostRewardForShapes = 4;
constexpr double kRewardForANewFailure = 30;
// No kind is starved, and none takes over.
constexpr double kMostEmphasis = 5;

double rarity(uint32_t& times_seen) {
  const double times = ++times_seen;
  return 1 / (times * times);
}

}  // namespace

// Short variants cost a compiler little and meet few known bugs. Long ones reach deeper, but the time that a driver
// takes grows much faster than their length.
uint32_t drawn_steps(Random& random, const TargetSpec& target) {
  const uint32_t least = target.is_driver() ? random.pick({60U, 60U, 60U, 120U, 120U, 120U, 240U, 400U})
                                            : random.pick({60U, 150U, 150U, 300U, 300U, 660U});
  return random.between(least, 3 * least);
}

KindRates::KindRates() : kinds_(all_kinds().size()) {}

std::vector<uint32_t> KindRates::percents() const {
  const std::lock_guard lock(mutex_);
  if (variants_ < kVariantsBeforeLearning || total_.reward == 0) return {};
  std::vector<uint32_t> percents;
  percents.reserve(kinds_.size());
  for (const Yield& kind : kinds_) {
    // A variant's reward is shared by dozens of kinds, so their rates differ little until raised to a power.
    const double rate = (kind.reward * total_.cost / total_.reward + kPriorEvidence) / (kind.cost + kPriorEvidence);
    percents.push_back(
        static_cast<uint32_t>(100 * std::clamp(rate * rate * rate * rate, 1 / kMostEmphasis, kMostEmphasis)));
  }
  return percents;
}

void KindRates::learn(const Variant& variant, const Observation& seen) {
  const bool has_output = seen.verdict == Verdict::Fine && !seen.output.empty();
  const std::vector<uint64_t> shapes = has_output ? shapes_of(seen.output) : std::vector<uint64_t>();
  const double cost = 1 + static_cast<double>(variant.words.size()) / kWordsThatCostAStart;

  const std::lock_guard lock(mutex_);
  double novelty = 0;
  for (const uint64_t shape : shapes) novelty += rarity(shapes_seen_[shape]);
  usual_novelty_ += (usual_novelty_ == 0 ? 1 : kShareOfTheLatestVariant) * (novelty / cost - usual_novelty_);
  double reward = usual_novelty_ == 0 ? 0 : std::min(novelty / usual_novelty_, kMostRewardForShapes * cost);
  if (seen.is_failure()) reward = kRewardForANewFailure * rarity(signatures_seen_[seen.signature]);
  total_ = {total_.reward + reward, total_.cost + cost};
  ++variants_;
  const double steps = variant.log.transformation_size();
  for (const pb::Transformation& step : variant.log.transformation()) {
    Yield& kind = kinds_[kind_of(step)->index()];
    kind = {kind.reward + reward / steps, kind.cost + cost / steps};
  }
}

}  // namespace morph::hunt
