#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

// What is valid but seldom written, such as a branch whose targets are equal. Most bugs need one.
namespace morph::hunt {

// Sorted.
using Traits = std::vector<std::string>;

constexpr std::string_view kMixedSignedness = "mixed signedness";
constexpr std::string_view kGapInLayout = "a gap in a layout";
constexpr std::string_view kEqualTargets = "equal branch targets";
// After the name of an instruction that reads an integer with the other sign than its type has.
constexpr std::string_view kAgainstType = " against its type";

Traits oddities_of(const Module& module);

// Whether one fault is likely to be behind all failures of a pass that need this trait. Many folding rules can each
// get signedness wrong, though a wrong type comes from the one place that puts their results in.
bool points_to_one_fault(const std::string& trait, bool is_wrong_result);

// Whether a reduction may bring it in. Cuts pass through odd control flow on their way. Anything else is likely to
// set off another bug than the one that is being reduced.
bool may_come_with_cuts(const std::string& oddity);

}  // namespace morph::hunt
