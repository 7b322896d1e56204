#pragma once

#include <optional>
#include <string>

#include "analysis/analyses.h"

namespace morph {

// Verifies the module, then recomputes every analysis and reports the first answer that the cached ones get wrong.
// It leaves the caches full, so that a second call catches any edit in between that should have dropped one.
std::optional<std::string> verification_error(const Module& module, const Analyses& cached);

}  // namespace morph
