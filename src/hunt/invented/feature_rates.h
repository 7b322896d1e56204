#pragma once

#include <mutex>

#include "base/random.h"
#include "invent/invent.h"

namespace morph::hunt {

// Learns which stages and features one target refuses or fails on, so that fewer invented shaders have them. None is
// ever ruled out. All jobs share it.
class FeatureRates {
 public:
  // For invent::Options::feature_percents.
  std::vector<uint32_t> percents() const;
  invent::Stage draw_stage(Random& random, const invent::Allowed& allowed = {}) const;
  void learn(invent::Stage stage, const invent::FeatureSet& used, bool went_through);

 private:
  struct Record {
    double tried = 0;
    double went_through = 0;
  };

  uint32_t percent_for(const Record& with) const;

  mutable std::mutex mutex_;
  Record all_;
  std::array<Record, invent::kStageCount> stages_;
  std::array<Record, invent::kFeatures.size()> features_;
};

}  // namespace morph::hunt
