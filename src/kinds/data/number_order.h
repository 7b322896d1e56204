#pragma once

#include <cmath>
#include <compare>

#include "ir/constants.h"

// Comparing numbers of a type, given their bits.
namespace morph::kinds {

// Floats are unordered unless both are finite.
inline std::partial_ordering order_of(Type type, uint64_t left, uint64_t right, bool as_signed) {
  const uint32_t width = type.width();
  if (!type.is_float()) return as_signed ? sign_extend(left, width) <=> sign_extend(right, width) : left <=> right;
  const double a = float_value(left, width);
  const double b = float_value(right, width);
  return std::isfinite(a) && std::isfinite(b) ? a <=> b : std::partial_ordering::unordered;
}

// A device may take it for zero.
inline bool is_denormal(Type type, uint64_t bits) {
  if (!type.is_float()) return false;
  const uint64_t one = bits_of_one(type);
  const uint64_t magnitude = bits & width_mask(type.width() - 1);
  return magnitude != 0 && magnitude < (one & -one);
}

}  // namespace morph::kinds
