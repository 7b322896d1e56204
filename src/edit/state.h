#pragma once

#include <vector>

#include "analysis/analyses.h"
#include "facts/facts.h"
#include "ir/module.h"

namespace morph {

// What a step reads and changes. A copy is a snapshot.
struct State {
  Module module;
  Facts facts;
  Analyses analyses;

  // The variant must be valid for Vulkan, which has rules of its own.
  bool vulkan = false;
  // The log comes from spirv-fuzz, so a risky step applies and the rule that it breaks is noted in `warnings`.
  bool lenient = false;
  mutable std::vector<const char*> warnings;
  // The next id for a step whose map of fresh ids has a gap. 0 while generating, where every map is complete.
  Id next_overflow_id = 0;

  bool tolerates(const char* rule) const {
    if (lenient) warnings.push_back(rule);
    return lenient;
  }
};

}  // namespace morph
