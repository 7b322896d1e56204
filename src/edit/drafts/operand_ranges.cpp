#include "edit/drafts/operand_ranges.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "ir/constants.h"

namespace morph {
namespace {

// Of 32-bit floats. No float of another width counts as in any range.
constexpr uint64_t kSmallestNormal = 0x00800000;
constexpr uint64_t kJustBelowOne = 0x3f7fffff;
constexpr uint64_t kTwo = 0x40000000;
constexpr uint64_t kJustBelow128 = 0x42ffffff;
constexpr uint64_t kLargeFinite = 0x7effffff;

// Enough for a mask, an added bit and a bitcast on either side.
constexpr uint32_t kLongestGuard = 4;

struct Bounds {
  uint64_t low = 0;
  uint64_t high = ~uint64_t{0};
  // The bits that some lane may have, and those that every lane has.
  uint64_t possible = ~uint64_t{0};
  uint64_t certain = 0;
};

Bounds bounds_of_bits(uint64_t certain, uint64_t possible) { return {certain, possible, possible, certain}; }

Bounds bounds_of(Inst value, const Facts& facts, uint32_t depth = 0) {
  if (depth > kLongestGuard || facts.is_irrelevant(value)) return {};
  if (value.type().scalar().is_float() && value.type().width() != 32) return {};
  if (const auto bits = constant_bits(value)) return bounds_of_bits(*bits, *bits);
  const auto operand = [&](uint32_t word) { return bounds_of(value.def(word), facts, depth + 1); };
  if (value.is(spv::OpBitcast) && value.def(0).type().width() == value.type().width()) return operand(0);
  if (value.is(spv::OpBitwiseAnd, spv::OpBitwiseOr)) {
    const Bounds a = operand(0);
    const Bounds b = operand(1);
    return value.is(spv::OpBitwiseAnd) ? bounds_of_bits(a.certain & b.certain, a.possible & b.possible)
                                       : bounds_of_bits(a.certain | b.certain, a.possible | b.possible);
  }
  if (!value.is(spv::OpConstantComposite) || !value.type().is_vector()) return {};
  Bounds all = operand(0);
  for (uint32_t word = 1; word < value.size(); ++word) {
    const Bounds lane = operand(word);
    all = {std::min(all.low, lane.low), std::max(all.high, lane.high), all.possible | lane.possible,
           all.certain & lane.certain};
  }
  return all;
}

OperandRange positive_float(uint32_t word) { return {word, kSmallestNormal, kLargeFinite}; }

// For two operands of which the first must be the smaller.
std::vector<OperandRange> ordered_pair(Inst inst, uint32_t word, const Facts& facts) {
  const bool is_float = inst.type().scalar().is_float();
  const uint64_t largest = is_float ? kLargeFinite : width_mask(inst.type().width() - 1);
  const Bounds upper = bounds_of(inst.def(word + 1), facts);
  if (upper.high <= largest && bounds_of(inst.def(word), facts).high < upper.low) return {};
  if (is_float) return {{word, 0, kJustBelowOne}, {word + 1, kTwo, largest}};
  return {{word, 0, 7}, {word + 1, 8, largest}};
}

std::vector<OperandRange> glsl_ranges(Inst inst, const Facts& facts) {
  switch (inst[1]) {
    case GLSLstd450Sqrt:
      return {{2, 0, kLargeFinite}};
    case GLSLstd450InverseSqrt:
    case GLSLstd450Log:
    case GLSLstd450Log2:
    case GLSLstd450Pow:
    case GLSLstd450Atan2:
      return {positive_float(2)};
    case GLSLstd450Asin:
    case GLSLstd450Acos:
    case GLSLstd450Atanh:
      return {{2, 0, kJustBelowOne}};
    case GLSLstd450Acosh:
      return {{2, kTwo, kLargeFinite}};
    case GLSLstd450SmoothStep:
      return ordered_pair(inst, 2, facts);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
      return ordered_pair(inst, 3, facts);
    default:
      return {};
  }
}

}  // namespace

std::vector<OperandRange> operand_ranges(Inst inst, const Facts& facts) {
  const uint32_t width = inst.type().width();
  const uint64_t largest_signed = width_mask(width) >> 1;
  switch (inst.opcode()) {
    case spv::OpUDiv:
    case spv::OpUMod:
      return {{1, 1, width_mask(width)}};
    case spv::OpSDiv:
      return {{1, 1, largest_signed}};
    // Vulkan leaves a remainder undefined if either operand is negative.
    case spv::OpSRem:
    case spv::OpSMod:
      return {{0, 0, largest_signed}, {1, 1, largest_signed}};
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic:
    case spv::OpShiftLeftLogical:
      return {{1, 0, width - 1}};
    case spv::OpBitFieldInsert:
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract:
      return {{inst.size() - 2, 0, width / 2 - 1}, {inst.size() - 1, 0, width / 2 - 1}};
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
      return {{inst.size() - 1, 0, inst.def(0).type().lanes() - 1}};
    case spv::OpConvertFToU:
    case spv::OpConvertFToS:
      return {{0, 0, kJustBelow128}};
    case spv::OpFDiv:
    case spv::OpFRem:
    case spv::OpFMod:
      return {positive_float(1)};
    case spv::OpExtInst:
      return glsl_ranges(inst, facts);
    default:
      return {};
  }
}

bool stays_in_range(Inst inst, const OperandRange& range, const Facts& facts) {
  const Inst operand = inst.def(range.word);
  const Bounds bounds = bounds_of(operand, facts);
  return bounds.low >= range.low && std::min(bounds.high, width_mask(operand.type().width())) <= range.high;
}

}  // namespace morph
