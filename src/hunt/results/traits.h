#pragma once

#include <string>
#include <vector>

#include "spirv/words.h"

// What a module is made of. Reduction takes away all that a bug does not need, so what is left describes the bug.
namespace morph::hunt {

// Sorted.
using Traits = std::vector<std::string>;

constexpr std::string_view kMixedSignedness = "mixed signedness";
constexpr std::string_view kGapInLayout = "a gap in a layout";

// The opcodes and enumerants that it uses.
Traits spelt_traits_of(const Words& module);
// Those, and its oddities: what is valid but seldom written, such as a branch whose targets are equal.
Traits traits_of(const Words& module);

// These put one name for all the members of a family, such as the shifts.

// Without those that every module has, or that reduction brings in.
Traits working_traits(const Traits& traits);
// Also without those of plain arithmetic and control flow.
Traits telling_traits(const Traits& traits);
Traits oddities_among(const Traits& traits);
// Under their own names: the telling traits or, if there are none, the working ones.
Traits telling_members(const Traits& traits);

}  // namespace morph::hunt
