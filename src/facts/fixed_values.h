#pragma once

#include <optional>

#include "facts/facts.h"

namespace morph {

// How a fact spells a scalar: as OpConstant does, or a boolean as 0 or 1.
Words words_of_fixed(Type scalar, uint64_t bits);
uint64_t bits_of_fixed(const Words& words);

// Nothing unless the value is known to be fixed.
std::optional<uint64_t> fixed_bits(const Facts& facts, Inst value);

}  // namespace morph
