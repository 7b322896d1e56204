#pragma once

#include <optional>

#include "ir/module.h"

// The values of constants, at every width.
namespace morph {

// The bits of a scalar constant, with none set above its width. A boolean is 0 or 1. Specialisation constants have
// none.
std::optional<uint64_t> constant_bits(Inst constant);

// An integer constant that is not negative and fits 32 bits.
std::optional<uint32_t> index_value(Inst constant);

constexpr uint64_t width_mask(uint32_t width) { return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1; }

constexpr int64_t sign_extend(uint64_t bits, uint32_t width) {
  return width == 0 ? 0 : static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// The operands of an OpConstant of a number type: one or two words, sign-extended for a narrow signed integer.
Words constant_words(Type scalar, uint64_t bits);

// The bits of 1, 1.0 or true.
uint64_t bits_of_one(Type scalar);

// The value of a 16-, 32- or 64-bit float.
double float_value(uint64_t bits, uint32_t width);

}  // namespace morph
