#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/replay.h"
#include "kinds/donors.h"
#include "spirv/features.h"

namespace morph {

struct GenerateOptions {
  uint64_t seed = 0;
  // By default, drawn for each run from 600 to 2,000.
  std::optional<uint32_t> steps;
  // Null for none.
  const Donors* donors = nullptr;
  Features features;
  // Only the kinds that spirv-fuzz can replay.
  bool classic = false;
  bool inexact_floats = false;
  bool mix_signedness = true;
  // Instead of a random subset.
  bool all_proposers = false;
  bool follow_ups = true;
  // If not empty, only these kinds' proposers run. They still submit the steps that prepare their ground.
  std::vector<std::string> only_kinds;
  // These kinds' proposers do not run.
  std::vector<std::string> avoided_kinds;
  // If not null, it gets for each step the index of the kind whose proposer submitted it.
  std::vector<size_t>* proposers = nullptr;
};

// The same original and options give the same variant on every build. It is not validated here.
// Throws Error for an unknown kind.
Variant generate(const Original& original, const GenerateOptions& options);

}  // namespace morph
