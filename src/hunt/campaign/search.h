#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "base/random.h"
#include "engine/replay.h"
#include "hunt/targets/observation.h"
#include "hunt/targets/spec.h"

// What a hunt chooses for each variant. docs/hunting.md gives the comparisons behind these choices.
namespace morph::hunt {

uint32_t drawn_steps(Random& random, const TargetSpec& target);

// Learns which kinds make one compiler write rare shapes or fail in rare ways. All jobs share it.
class KindRates {
 public:
  KindRates();

  // For GenerateOptions::kind_percents. Empty until there is enough to go by.
  std::vector<uint32_t> percents() const;
  void learn(const Variant& variant, const Observation& seen);

 private:
  struct Yield {
    double reward = 0;
    double cost = 0;
  };

  mutable std::mutex mutex_;
  std::vector<Yield> kinds_;
  Yield total_;
  uint64_t variants_ = 0;
  std::unordered_map<uint64_t, uint32_t> shapes_seen_;
  std::map<std::string, uint32_t> signatures_seen_;
  // For each unit of cost, over the latest variants.
  double usual_novelty_ = 0;
};

}  // namespace morph::hunt
