#include "ir/constants.h"

#include <bit>
#include <cmath>
#include <limits>

namespace morph {

std::optional<uint64_t> constant_bits(Inst constant) {
  const Type type = constant.type();
  if (!type.is_scalar()) return std::nullopt;
  if (constant.is(spv::OpConstantTrue)) return 1;
  if (constant.is(spv::OpConstantFalse, spv::OpConstantNull)) return 0;
  if (!constant.is(spv::OpConstant)) return std::nullopt;
  return (uint64_t{constant[1]} << 32 | constant[0]) & width_mask(type.width());
}

std::optional<uint32_t> index_value(Inst constant) {
  const Type type = constant.type();
  const auto bits = constant_bits(constant);
  if (!bits || !type.is_int() || *bits > std::numeric_limits<uint32_t>::max()) return std::nullopt;
  if (type.is_signed() && sign_extend(*bits, type.width()) < 0) return std::nullopt;
  return static_cast<uint32_t>(*bits);
}

Words constant_words(Type scalar, uint64_t bits) {
  const uint32_t width = scalar.width();
  bits = scalar.is_signed() ? static_cast<uint64_t>(sign_extend(bits, width)) : bits & width_mask(width);
  if (width <= 32) return {static_cast<Word>(bits)};
  return {static_cast<Word>(bits), static_cast<Word>(bits >> 32)};
}

uint64_t bits_of_one(Type scalar) {
  if (!scalar.is_float()) return 1;
  if (scalar.width() == 16) return 0x3c00;
  return scalar.width() == 32 ? std::bit_cast<uint32_t>(1.0F) : std::bit_cast<uint64_t>(1.0);
}

double float_value(uint64_t bits, uint32_t width) {
  if (width == 64) return std::bit_cast<double>(bits);
  if (width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const auto exponent = static_cast<int>(bits >> 10 & 0x1f);
  const auto fraction = static_cast<double>(bits & 0x3ff);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 0x1f) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace morph
