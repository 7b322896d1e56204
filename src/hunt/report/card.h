#pragma once

#include "hunt/results/results.h"

namespace morph::hunt {

// One finding on the page: a line that opens to show the rest.
std::string finding_card(const Results& results, const Finding& finding, bool open);

// A coloured label.
std::string verdict_badge(Verdict verdict);

}  // namespace morph::hunt
