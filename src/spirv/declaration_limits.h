#pragma once

#include "spirv/words.h"

namespace morph {

// How long a chain of types and constants may be, in which each is made from the one before.
constexpr uint32_t kMaxDeclarationDepth = 1024;
// How many types one type may mention, if each is spelt out wherever it occurs.
constexpr uint32_t kMaxUnfoldedTypes = 1U << 20;

// The validator walks types as trees, so forty short declarations can keep it busy for hours. The module need not be
// valid. Throws Error, naming `name`, if it is past a limit or gives an integer a signedness above 1.
void check_declaration_limits(std::span<const Word> module, std::string_view name);

}  // namespace morph
