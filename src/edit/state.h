#pragma once

#include <vector>

#include "analysis/analyses.h"
#include "facts/facts.h"
#include "ir/module.h"

namespace morph {

// It goes up with each release that adds a rule to a kind that was already out, so that stored logs replay as they did.
constexpr uint32_t kRulesEdition = 2;

// What a step reads and changes. A copy is a snapshot.
struct State {
  Module module;
  Facts facts;
  Analyses analyses;

  // The variant must be valid for Vulkan, which has rules of its own.
  bool vulkan = false;
  // The log comes from spirv-fuzz, so a risky step applies and the rule that it breaks is noted in `warnings`.
  bool lenient = false;
  // The log's. The rules of later editions are treated in the same way.
  uint32_t rules_edition = kRulesEdition;
  mutable std::vector<const char*> warnings;
  // The next id for a step whose map of fresh ids has a gap. 0 while generating, where every map is complete.
  Id next_overflow_id = 0;

  bool tolerates(const char* rule, uint32_t edition_of_rule) const {
    const bool is_tolerated = lenient || rules_edition < edition_of_rule;
    if (is_tolerated) warnings.push_back(rule);
    return is_tolerated;
  }
};

}  // namespace morph
