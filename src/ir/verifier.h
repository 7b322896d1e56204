#pragma once

#include <optional>
#include <string>

#include "ir/module.h"

namespace morph {

// Recomputes what the edit primitives keep current (definitions, uses, order, hashes) and reports the first mismatch.
std::optional<std::string> verification_error(const Module& module);

}  // namespace morph
