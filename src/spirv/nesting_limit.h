#pragma once

#include "spirv/words.h"

namespace morph {

// How many selections and loops may enclose a block.
constexpr uint32_t kMaxNesting = 256;

// The validator's time grows with the cube of the depth. The module need not be valid. Throws Error, naming `name`, if
// it is past the limit.
void check_nesting_limit(std::span<const Word> module, std::string_view name);

}  // namespace morph
