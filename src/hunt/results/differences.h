#pragma once

#include <string>

#include "hunt/targets/observation.h"

// The files that show what a wrong result is.
namespace morph::hunt {

// Every number in its declared type.
std::string outputs_text(const run::Outcome& outcome);

// Lists, and draws if it can, how the first output that differs does so. Each file's path starts with `prefix`.
void write_differences(const std::string& prefix, const run::Outcome& expected, const Observation& seen);

}  // namespace morph::hunt
