#pragma once

#include "hunt/results/finding.h"

namespace morph::hunt {

// Whether two shrunk findings are taken to be one bug.
bool are_one_bug(const Finding& first, const Finding& second);
// Whether `other`, of the same bug, says more exactly what it takes.
bool is_simpler(const Finding& other, const Finding& kept);

// For Finding::novelties.
std::vector<std::string> novelties_of(const Words& variant, const Words& original);

}  // namespace morph::hunt
