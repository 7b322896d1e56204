#pragma once

#include "hunt/results/results.h"

namespace morph::hunt {

constexpr const char* kPageName = "report.html";

// Writes report.html in the results folder. The findings are sorted.
void write_page(const Results& results);

}  // namespace morph::hunt
