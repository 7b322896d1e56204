#include <algorithm>
#include <bit>

#include "invent/operations/operation.h"

namespace morph::invent {
namespace {

__extension__ using Unsigned128 = unsigned __int128;

std::optional<int64_t> signed_quotient(Integer a, Integer b) {
  if (b.s == -1 && a.u == uint64_t{1} << (a.width - 1)) return std::nullopt;
  return a.s / b.s;
}

// Bit fields are 32 bits wide in Vulkan, so none of these shifts overflows.
uint64_t field_mask(Integer offset, Integer count) { return ((uint64_t{1} << count.u) - 1) << offset.u; }

uint64_t unsigned_field(Integer base, Integer offset, Integer count) {
  return (base.u & field_mask(offset, count)) >> offset.u;
}

uint64_t signed_field(Integer base, Integer offset, Integer count) {
  const uint64_t sign = uint64_t{1} << count.u >> 1;
  return (unsigned_field(base, offset, count) ^ sign) - sign;
}

uint64_t mirrored(Integer a) {
  uint64_t bits = 0;
  for (uint64_t rest = a.u; rest != 0; rest &= rest - 1) bits |= uint64_t{1} << (a.width - 1) >> std::countr_zero(rest);
  return bits;
}

int64_t top_bit(uint64_t bits) { return static_cast<int64_t>(std::bit_width(bits)) - 1; }

template <typename Ordered>
std::optional<Ordered> held_between(Ordered x, Ordered low, Ordered high) {
  return low <= high ? std::optional(std::clamp(x, low, high)) : std::nullopt;
}

// The function gives twice as many bits as its operands have. The low halves come first.
template <typename Function>
Rule in_two_halves(Function /*function*/) {
  return [](const Evaluation& evaluation) {
    const uint32_t lanes = evaluation.types[0]->size();
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      const Integer a = integer_lane(evaluation, 0, lane);
      const Unsigned128 both = Function()(a, integer_lane(evaluation, 1, lane));
      set_scalar(evaluation, lane, static_cast<uint64_t>(both));
      set_scalar(evaluation, lanes + lane, static_cast<uint64_t>(both >> a.width));
    }
    return true;
  };
}

template <bool kWanted>
bool finds_lane(const Evaluation& evaluation) {
  const std::span lanes(evaluation.in[0], evaluation.types[0]->size());
  const bool is_found = std::ranges::find(lanes, uint64_t{kWanted}, &Number::bits) != lanes.end();
  return set_scalar(evaluation, 0, is_found == kWanted);
}

}  // namespace

std::vector<Operation> integer_operations() {
  using namespace spv;
  using enum Slot::Width;
  using enum Slot::Extent;
  using enum Slot::Limit;
  using enum Operation::Trait;
  using I = Integer;
  constexpr Range kNotZero = Range::integers(1, -1);
  // Vulkan leaves a remainder open if either operand is negative.
  constexpr Slot kNatural = kAsSigned.in({}, SignedMaximum);
  constexpr Slot kPositive = kAsSigned.in(kNotZero, SignedMaximum);
  constexpr Slot kShift = kInt.of(Any).in({}, BelowWidth);
  constexpr Slot kWord = kInt.of(Only32);
  constexpr Slot kSameWord = kSameInt.of(Only32);
  constexpr Slot kHalfway = kInt.of(Any).by(One).in({}, HalfWidth);
  constexpr Slot kToHalfway = kHalfway.in(Range::integers(0, 7));
  constexpr Slot kToTop = kHalfway.in(Range::integers(16, 25));
  const Rule insert =
      on_integers([](I a, I b, I at, I count) { return a.u ^ ((a.u ^ b.u << at.u) & field_mask(at, count)); });
  const Rule extract = on_integers([](I a, I at, I count) { return unsigned_field(a, at, count); });
  const Rule extract_signed = on_integers([](I a, I at, I count) { return signed_field(a, at, count); });
  // clang-format off
  return {
      {OpIAdd, 60, kInt, {kInt, kInt}, on_integers([](I a, I b) { return a.u + b.u; })},
      {OpISub, 40, kInt, {kInt, kInt}, on_integers([](I a, I b) { return a.u - b.u; })},
      {OpIMul, 40, kInt, {kInt, kInt}, on_integers([](I a, I b) { return a.u * b.u; })},
      {OpSNegate, 16, kInt, {kInt}, on_integers([](I a) { return 0 - a.u; })},
      {OpUDiv, 20, kUint, {kUint, kUint.in(kNotZero)}, on_integers([](I a, I b) { return a.u / b.u; })},
      {OpUMod, 16, kUint, {kUint, kUint.in(kNotZero)}, on_integers([](I a, I b) { return a.u % b.u; })},
      {OpSDiv, 16, kAsSigned, {kAsSigned, kAsSigned.in(kNotZero)}, on_integers([](I a, I b) { return signed_quotient(a, b); }), Partial},
      {OpSRem, 5, kAsSigned, {kNatural, kPositive}, on_integers([](I a, I b) { return a.u % b.u; })},
      {OpSMod, 5, kAsSigned, {kNatural, kPositive}, on_integers([](I a, I b) { return a.u % b.u; })},
      {OpIAddCarry, 3, kUint, {kUint, kUint}, in_two_halves([](I a, I b) { return Unsigned128{a.u} + b.u; }), 0, kUint},
      {OpISubBorrow, 3, kUint, {kUint, kUint},
       in_two_halves([](I a, I b) { return (Unsigned128{a.u < b.u ? 2U : 0U} << a.width) + a.u - b.u; }), 0, kUint},
      {OpUMulExtended, 3, kUint, {kUint, kUint}, in_two_halves([](I a, I b) { return Unsigned128{a.u} * b.u; }), 0, kUint},
      {OpSMulExtended, 3, kSameInt, {kSameInt, kSameInt},
       in_two_halves([](I a, I b) { return static_cast<Unsigned128>(a.s) * static_cast<Unsigned128>(b.s); }), 0, kSameInt},

      {OpNot, 10, kInt, {kInt}, on_integers([](I a) { return ~a.u; })},
      {OpBitwiseAnd, 35, kInt, {kInt, kInt}, on_integers([](I a, I b) { return a.u & b.u; })},
      {OpBitwiseOr, 22, kInt, {kInt, kInt}, on_integers([](I a, I b) { return a.u | b.u; })},
      {OpBitwiseXor, 16, kInt, {kInt, kInt}, on_integers([](I a, I b) { return a.u ^ b.u; })},
      {OpShiftLeftLogical, 25, kInt, {kInt, kShift}, on_integers([](I a, I by) { return a.u << by.u; })},
      {OpShiftRightLogical, 22, kAsUnsigned, {kAsUnsigned, kShift}, on_integers([](I a, I by) { return a.u >> by.u; })},
      {OpShiftRightArithmetic, 14, kAsSigned, {kAsSigned, kShift}, on_integers([](I a, I by) { return a.s >> by.u; })},
      {OpBitFieldInsert, 4, kSameWord, {kSameWord, kSameWord, kHalfway, kHalfway}, insert},
      {OpBitFieldInsert, 1, kSameWord, {kSameWord, kSameWord, kToHalfway, kToTop}, insert},
      {OpBitFieldInsert, 1, kSameWord, {kSameWord, kSameWord, kToTop, kToHalfway}, insert},
      {OpBitFieldUExtract, 4, kSameWord, {kSameWord, kHalfway, kHalfway}, extract},
      {OpBitFieldUExtract, 1, kSameWord, {kSameWord, kToTop, kToHalfway}, extract},
      {OpBitFieldUExtract, 1, kSameWord, {kSameWord, kHalfway.in(Range::integers(0, 0)), kHalfway.in(Range::integers(30, 32))}, extract},
      {OpBitFieldSExtract, 4, kSameWord, {kSameWord, kHalfway, kHalfway}, extract_signed},
      {OpBitFieldSExtract, 1, kSameWord, {kSameWord, kToTop, kToHalfway}, extract_signed},
      {OpBitFieldSExtract, 1, kSameWord, {kSameWord, kToHalfway, kToTop}, extract_signed},
      {OpBitReverse, 4, kSameWord, {kSameWord}, on_integers([](I a) { return mirrored(a); })},
      {OpBitCount, 8, kInt, {kWord}, on_integers([](I a) { return std::popcount(a.u); })},
      {GLSLstd450FindILsb, 4, kWord, {kWord}, on_integers([](I a) { return top_bit(a.u & (0 - a.u)); })},
      {GLSLstd450FindUMsb, 4, kWord, {kWord}, on_integers([](I a) { return top_bit(a.u); })},
      {GLSLstd450FindSMsb, 4, kWord, {kWord}, on_integers([](I a) { return top_bit(static_cast<uint64_t>(a.s < 0 ? ~a.s : a.s)); })},

      {GLSLstd450SAbs, 6, kAsSigned, {kAsSigned}, on_integers([](I a) { return a.s >= 0 ? a.u : 0 - a.u; })},
      {GLSLstd450SSign, 4, kAsSigned, {kAsSigned}, on_integers([](I a) { return (a.s > 0 ? 1 : 0) - (a.s < 0 ? 1 : 0); })},
      {GLSLstd450UMin, 7, kAsUnsigned, {kAsUnsigned, kAsUnsigned}, on_integers([](I a, I b) { return a.u < b.u ? a.u : b.u; }), Compares},
      {GLSLstd450UMax, 6, kAsUnsigned, {kAsUnsigned, kAsUnsigned}, on_integers([](I a, I b) { return a.u > b.u ? a.u : b.u; }), Compares},
      {GLSLstd450SMin, 6, kAsSigned, {kAsSigned, kAsSigned}, on_integers([](I a, I b) { return a.s < b.s ? a.s : b.s; }), Compares},
      {GLSLstd450SMax, 6, kAsSigned, {kAsSigned, kAsSigned}, on_integers([](I a, I b) { return a.s > b.s ? a.s : b.s; }), Compares},
      {GLSLstd450UClamp, 3, kAsUnsigned, {kAsUnsigned, kAsUnsigned.in(Range::integers(0, 15)), kAsUnsigned.in(Range::integers(15, -1))},
       on_integers([](I x, I low, I high) { return held_between(x.u, low.u, high.u); })},
      {GLSLstd450SClamp, 5, kAsSigned, {kAsSigned, kAsSigned.in(Range::integers(-100, 5)), kAsSigned.in(Range::integers(5, 0), SignedMaximum)},
       on_integers([](I x, I low, I high) { return held_between(x.s, low.s, high.s); })},
      {OpUConvert, 25, kUint, {kAsUnsigned.of(OtherThanMain)}, on_integers([](I a) { return a.u; })},
      {OpSConvert, 25, kAsSigned, {kAsSigned.of(OtherThanMain)}, on_integers([](I a) { return a.s; })},

      {OpIEqual, 16, kBool, {kInt, kInt}, on_integers([](I a, I b) { return a.u == b.u; }), Compares},
      {OpINotEqual, 10, kBool, {kInt, kInt}, on_integers([](I a, I b) { return a.u != b.u; }), Compares},
      {OpULessThan, 16, kBool, {kAsUnsigned, kAsUnsigned}, on_integers([](I a, I b) { return a.u < b.u; }), Compares},
      {OpULessThanEqual, 5, kBool, {kAsUnsigned, kAsUnsigned}, on_integers([](I a, I b) { return a.u <= b.u; }), Compares},
      {OpUGreaterThan, 14, kBool, {kAsUnsigned, kAsUnsigned}, on_integers([](I a, I b) { return a.u > b.u; }), Compares},
      {OpUGreaterThanEqual, 9, kBool, {kAsUnsigned, kAsUnsigned}, on_integers([](I a, I b) { return a.u >= b.u; }), Compares},
      {OpSLessThan, 11, kBool, {kAsSigned, kAsSigned}, on_integers([](I a, I b) { return a.s < b.s; }), Compares},
      {OpSLessThanEqual, 7, kBool, {kAsSigned, kAsSigned}, on_integers([](I a, I b) { return a.s <= b.s; }), Compares},
      {OpSGreaterThan, 7, kBool, {kAsSigned, kAsSigned}, on_integers([](I a, I b) { return a.s > b.s; }), Compares},
      {OpSGreaterThanEqual, 5, kBool, {kAsSigned, kAsSigned}, on_integers([](I a, I b) { return a.s >= b.s; }), Compares},

      {OpLogicalNot, 10, kBool, {kBool}, on_integers([](I a) { return a.u == 0; })},
      {OpLogicalAnd, 12, kBool, {kBool, kBool}, on_integers([](I a, I b) { return a.u & b.u; })},
      {OpLogicalOr, 9, kBool, {kBool, kBool}, on_integers([](I a, I b) { return a.u | b.u; })},
      {OpLogicalEqual, 6, kBool, {kBool, kBool}, on_integers([](I a, I b) { return a.u == b.u; })},
      {OpLogicalNotEqual, 10, kBool, {kBool, kBool}, on_integers([](I a, I b) { return a.u != b.u; })},
      {OpAny, 4, kBool.by(One), {kBool.by(N)}, finds_lane<true>},
      {OpAll, 5, kBool.by(One), {kBool.by(N)}, finds_lane<false>},
  };
  // clang-format on
}

}  // namespace morph::invent
