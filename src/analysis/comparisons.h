#pragma once

#include <cmath>
#include <compare>
#include <span>
#include <vector>

#include "ir/constants.h"

// Comparing numbers of a type, given their bits.
namespace morph::kinds {

// One relation, with its opcode for each sort of operand.
struct Relation {
  spv::Op for_bools;
  spv::Op for_signed;
  spv::Op for_unsigned;
  spv::Op ordered;
  spv::Op unordered;
  bool if_less;
  bool if_equal;
  bool if_greater;

  std::vector<spv::Op> opcodes_for(Type type) const {
    if (type.is_float()) return {ordered, unordered};
    if (type.is_int()) return {for_signed, for_unsigned};
    return for_bools == spv::OpNop ? std::vector<spv::Op>() : std::vector{for_bools};
  }
  bool holds(std::partial_ordering order) const {
    if (std::is_eq(order)) return if_equal;
    return std::is_lt(order) ? if_less : if_greater;
  }
};

// clang-format off
inline constexpr Relation kRelations[] = {
    {spv::OpLogicalEqual, spv::OpIEqual, spv::OpIEqual, spv::OpFOrdEqual, spv::OpFUnordEqual, false, true, false},
    {spv::OpLogicalNotEqual, spv::OpINotEqual, spv::OpINotEqual, spv::OpFOrdNotEqual, spv::OpFUnordNotEqual,
     true, false, true},
    {spv::OpNop, spv::OpSLessThan, spv::OpULessThan, spv::OpFOrdLessThan, spv::OpFUnordLessThan, true, false, false},
    {spv::OpNop, spv::OpSLessThanEqual, spv::OpULessThanEqual, spv::OpFOrdLessThanEqual, spv::OpFUnordLessThanEqual,
     true, true, false},
    {spv::OpNop, spv::OpSGreaterThan, spv::OpUGreaterThan, spv::OpFOrdGreaterThan, spv::OpFUnordGreaterThan,
     false, false, true},
    {spv::OpNop, spv::OpSGreaterThanEqual, spv::OpUGreaterThanEqual, spv::OpFOrdGreaterThanEqual,
     spv::OpFUnordGreaterThanEqual, false, true, true},
};
// clang-format on
// All but equality and its opposite.
inline constexpr std::span<const Relation> kOrderings = std::span(kRelations).subspan(2);

// Floats are unordered unless both are finite.
inline std::partial_ordering order_of(Type type, uint64_t left, uint64_t right, bool as_signed) {
  const uint32_t width = type.width();
  if (!type.is_float()) return as_signed ? sign_extend(left, width) <=> sign_extend(right, width) : left <=> right;
  const double a = float_value(left, width);
  const double b = float_value(right, width);
  return std::isfinite(a) && std::isfinite(b) ? a <=> b : std::partial_ordering::unordered;
}

// The bits of a float type's smallest normal number. To add them to those of another normal number doubles it.
inline uint64_t bits_of_smallest_normal(Type type) {
  const uint64_t one = bits_of_one(type);
  return one & -one;
}

// A device may take it for zero.
inline bool is_denormal(Type type, uint64_t bits) {
  if (!type.is_float()) return false;
  const uint64_t magnitude = bits & width_mask(type.width() - 1);
  return magnitude != 0 && magnitude < bits_of_smallest_normal(type);
}

}  // namespace morph::kinds
