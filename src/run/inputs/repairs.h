#pragma once

#include "run/comparison/cause.h"
#include "run/inputs/style.h"

namespace morph::run {

// Changes to the style that may avoid what stopped a run, those that keep the most of it first. Cause::None stands for
// a result with nothing to compare. A field that has to be given up takes its values from `known_good`.
std::vector<Style> repairs_of(const Style& style, Cause cause, const std::vector<InputField>& fields,
                              const Style* known_good);

}  // namespace morph::run
