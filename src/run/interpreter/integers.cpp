#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

#include "ir/constants.h"
#include "run/interpreter/decoder.h"

// Integer and boolean instructions.
namespace morph::run::interpreter {
namespace {

struct Integer {
  uint64_t u;
  uint32_t width;

  int64_t s() const { return sign_extend(u, width); }
};

// `Function` maps one or two Integers to the result's bits. Operands have the same width.
template <typename Function>
bool emit_integer(Decoder& decoder, Function /*function*/) {
  constexpr bool kIsBinary = std::is_invocable_v<Function, Integer, Integer>;
  const Handler handler = [](const Op& op, Invocation& self) {
    const uint64_t mask = width_mask(op.width);
    for (uint32_t lane = 0; lane < op.count; ++lane) {
      const Cell& a = self.cells[op.a + lane];
      if constexpr (kIsBinary) {
        const Cell& b = self.cells[op.b + lane];
        const auto bits = static_cast<uint64_t>(Function()({a.bits, op.operand_width}, {b.bits, op.operand_width}));
        self.cells[op.result + lane] = {bits & mask, 0, merged(a.mark, b.mark)};
      } else {
        const auto bits = static_cast<uint64_t>(Function()({a.bits, op.operand_width}));
        self.cells[op.result + lane] = {bits & mask, 0, merged(a.mark)};
      }
    }
    return &op + 1;
  };
  decoder.emit(handler, kIsBinary ? 2 : 1);
  return true;
}

// For instructions that treat the marks of their operands, or some values, in their own way.
using LaneFunction = Cell (*)(const Op&, const Invocation&, uint32_t lane);

template <LaneFunction kFunction>
bool emit_lanes(Decoder& decoder, uint32_t operand_count) {
  const Handler handler = [](const Op& op, Invocation& self) {
    for (uint32_t lane = 0; lane < op.count; ++lane) {
      Cell result = kFunction(op, self, lane);
      result.bits &= width_mask(op.width);
      self.cells[op.result + lane] = result;
    }
    return &op + 1;
  };
  decoder.emit(handler, operand_count).variant = static_cast<uint16_t>(decoder.source.opcode);
  return true;
}

Cell divide(const Op& op, const Invocation& self, uint32_t lane) {
  const Cell& a = self.cells[op.a + lane];
  const Cell& b = self.cells[op.b + lane];
  const Mark mark = merged(a.mark, b.mark);
  if (self.is_poisoned_by(op, b.mark, "a divisor")) return {0, 0, mark};
  if (b.bits == 0) return {0, 0, self.fault(op, Cause::Divisor)};
  if (op.variant == spv::OpUDiv) return {a.bits / b.bits, 0, mark};
  if (op.variant == spv::OpUMod) return {a.bits % b.bits, 0, mark};
  const int64_t x = sign_extend(a.bits, op.width);
  const int64_t y = sign_extend(b.bits, op.width);
  if (y == -1 && a.bits == uint64_t{1} << (op.width - 1)) return {0, 0, self.fault(op, Cause::Overflow)};
  if (op.variant == spv::OpSDiv) return {static_cast<uint64_t>(x / y), 0, mark};
  const int64_t rest = x % y;
  const bool takes_divisors_sign = op.variant == spv::OpSMod && rest != 0 && (rest < 0) != (y < 0);
  // Vulkan leaves a remainder open if either operand is negative.
  return {static_cast<uint64_t>(takes_divisors_sign ? rest + y : rest), 0,
          merged(mark, inexact_unless(x >= 0 && y >= 0, Cause::Remainder))};
}

Cell undefined_result(const Op& op, Mark operands, Cause cause) {
  return {0, 0, is_undefined(operands) ? operands : undefined_mark(cause, op.origin)};
}

Cell shift(const Op& op, const Invocation& self, uint32_t lane) {
  const Cell& a = self.cells[op.a + lane];
  const Cell& by = self.cells[op.b + lane];
  const Mark mark = merged(a.mark, by.mark);
  if (by.bits >= op.width) return undefined_result(op, mark, Cause::Shift);
  if (op.variant == spv::OpShiftLeftLogical) return {a.bits << by.bits, 0, mark};
  if (op.variant == spv::OpShiftRightLogical) return {a.bits >> by.bits, 0, mark};
  return {static_cast<uint64_t>(sign_extend(a.bits, op.width) >> by.bits), 0, mark};
}

Cell bit_field(const Op& op, const Invocation& self, uint32_t lane) {
  const bool inserts = op.variant == spv::OpBitFieldInsert;
  const Cell& base = self.cells[op.a + lane];
  const Cell& offset = self.cells[inserts ? op.c : op.b];
  const Cell& count = self.cells[inserts ? op.d : op.c];
  const Cell& inserted = inserts ? self.cells[op.b + lane] : base;
  const Mark mark = merged(merged(base.mark, inserted.mark), merged(offset.mark, count.mark));
  if (offset.bits > op.width || count.bits > op.width - offset.bits) return undefined_result(op, mark, Cause::BitField);
  const auto width = static_cast<uint32_t>(count.bits);
  if (width == 0) return {inserts ? base.bits : 0, 0, mark};
  const uint64_t field = width_mask(width) << offset.bits;
  if (inserts) return {(base.bits & ~field) | (inserted.bits << offset.bits & field), 0, mark};
  const uint64_t bits = (base.bits & field) >> offset.bits;
  return {op.variant == spv::OpBitFieldSExtract ? static_cast<uint64_t>(sign_extend(bits, width)) : bits, 0, mark};
}

// One certain operand can decide a conjunction or a disjunction, whatever the other is.
Cell connect(const Cell& a, const Cell& b, uint64_t deciding) {
  if ((a.bits == deciding && a.mark == 0) || (b.bits == deciding && b.mark == 0)) return {deciding};
  return {a.bits == deciding ? a.bits : b.bits, 0, merged(a.mark, b.mark)};
}

Cell connect_lanes(const Op& op, const Invocation& self, uint32_t lane) {
  return connect(self.cells[op.a + lane], self.cells[op.b + lane], op.variant == spv::OpLogicalOr ? 1 : 0);
}

// d is the number of lanes.
Cell connect_across(const Op& op, const Invocation& self, uint32_t /*lane*/) {
  Cell result = self.cells[op.a];
  for (uint32_t lane = 1; lane < op.d; ++lane) {
    result = connect(result, self.cells[op.a + lane], op.variant == spv::OpAny ? 1 : 0);
  }
  return result;
}

Cell clamp_integer(const Op& op, const Invocation& self, uint32_t lane) {
  // Flipping the sign bit turns the signed order into the unsigned one.
  const uint64_t flip = op.variant == GLSLstd450SClamp ? uint64_t{1} << (op.width - 1) : 0;
  const Cell& x = self.cells[op.a + lane];
  const Cell& low = self.cells[op.b + lane];
  const Cell& high = self.cells[op.c + lane];
  const Mark mark = merged(x.mark, merged(low.mark, high.mark));
  if ((low.bits ^ flip) > (high.bits ^ flip)) return undefined_result(op, mark, Cause::Domain);
  return {std::clamp(x.bits ^ flip, low.bits ^ flip, high.bits ^ flip) ^ flip, 0, mark};
}

// The result is a struct: the low halves, then the carries or high halves.
const Op* extended_arithmetic(const Op& op, Invocation& self) {
  __extension__ using Wide = unsigned __int128;
  const uint32_t lanes = op.count / 2;
  const uint32_t width = op.operand_width;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    const Cell& a = self.cells[op.a + lane];
    const Cell& b = self.cells[op.b + lane];
    Wide wide = Wide{a.bits} * b.bits;
    if (op.variant == spv::OpIAddCarry) wide = Wide{a.bits} + b.bits;
    if (op.variant == spv::OpISubBorrow) wide = (Wide{a.bits} - b.bits) & ((Wide{2} << width) - 1);
    if (op.variant == spv::OpSMulExtended) {
      wide = static_cast<Wide>(sign_extend(a.bits, width)) * static_cast<Wide>(sign_extend(b.bits, width));
    }
    const Mark mark = merged(a.mark, b.mark);
    self.cells[op.result + lane] = {static_cast<uint64_t>(wide) & width_mask(width), 0, mark};
    self.cells[op.result + lanes + lane] = {static_cast<uint64_t>(wide >> width) & width_mask(width), 0, mark};
  }
  return &op + 1;
}

constexpr uint32_t kNoSignedWrap = 1;
constexpr uint32_t kNoUnsignedWrap = 2;

// Follows the operation, which is its variant. d says what is ruled out.
const Op* check_wrap(const Op& op, Invocation& self) {
  __extension__ using Wide = __int128;
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    Cell& result = self.cells[op.result + lane];
    const uint64_t second = self.cells[op.b + lane].bits;
    const auto wraps = [&](bool is_signed) {
      const auto widened = [&](uint64_t bits) { return is_signed ? Wide{sign_extend(bits, op.width)} : Wide{bits}; };
      const Wide a = widened(self.cells[op.a + lane].bits);
      const Wide b = op.variant == spv::OpShiftLeftLogical ? Wide{1} << second : widened(second);
      Wide whole = op.variant == spv::OpIAdd ? a + b : op.variant == spv::OpISub ? a - b : -a;
      if (op.variant == GLSLstd450SAbs) whole = std::max(a, -a);
      const bool multiplies = op.variant == spv::OpIMul || op.variant == spv::OpShiftLeftLogical;
      return (multiplies && __builtin_mul_overflow(a, b, &whole)) || whole != widened(result.bits);
    };
    if (is_undefined(result.mark)) continue;
    if (((op.d & kNoSignedWrap) != 0 && wraps(true)) || ((op.d & kNoUnsignedWrap) != 0 && wraps(false))) {
      result.mark = self.fault(op, Cause::Wrap);
    }
  }
  return &op + 1;
}

bool emit_wrap_check(Decoder& decoder) {
  const IdInfo& known = decoder.info(decoder.source.id);
  if (!known.has_no_signed_wrap && !known.has_no_unsigned_wrap) return true;
  Op check = decoder.program.ops.back();
  check.run = check_wrap;
  check.d = (known.has_no_signed_wrap ? kNoSignedWrap : 0) | (known.has_no_unsigned_wrap ? kNoUnsignedWrap : 0);
  // A unary operation has no second operand to read.
  if (check.b == 0) check.b = check.a;
  check.variant = static_cast<uint16_t>(decoder.source.opcode);
  decoder.program.ops.push_back(check);
  return true;
}

uint64_t reversed_bits(Integer a) {
  uint64_t bits = 0;
  for (uint32_t bit = 0; bit < a.width; ++bit) bits = bits << 1 | (a.u >> bit & 1);
  return bits;
}

int highest_bit(uint64_t bits) { return 63 - std::countl_zero(bits); }

}  // namespace

bool decode_integer(Decoder& decoder) {
  using I = Integer;
  // clang-format off
  switch (decoder.source.opcode) {
    case spv::OpIAdd: return emit_integer(decoder, [](I a, I b) { return a.u + b.u; }) && emit_wrap_check(decoder);
    case spv::OpISub: return emit_integer(decoder, [](I a, I b) { return a.u - b.u; }) && emit_wrap_check(decoder);
    case spv::OpIMul: return emit_integer(decoder, [](I a, I b) { return a.u * b.u; }) && emit_wrap_check(decoder);
    case spv::OpSNegate: return emit_integer(decoder, [](I a) { return 0 - a.u; }) && emit_wrap_check(decoder);
    case spv::OpNot:
    case spv::OpLogicalNot: return emit_integer(decoder, [](I a) { return ~a.u; });
    case spv::OpBitwiseAnd: return emit_integer(decoder, [](I a, I b) { return a.u & b.u; });
    case spv::OpBitwiseOr: return emit_integer(decoder, [](I a, I b) { return a.u | b.u; });
    case spv::OpBitwiseXor: return emit_integer(decoder, [](I a, I b) { return a.u ^ b.u; });
    case spv::OpBitCount: return emit_integer(decoder, [](I a) { return std::popcount(a.u); });
    case spv::OpBitReverse: return emit_integer(decoder, [](I a) { return reversed_bits(a); });
    case spv::OpUConvert:
    case spv::OpConvertUToPtr:
    case spv::OpConvertPtrToU: return emit_integer(decoder, [](I a) { return a.u; });
    case spv::OpSConvert: return emit_integer(decoder, [](I a) { return a.s(); });
    case spv::OpIEqual:
    case spv::OpLogicalEqual: return emit_integer(decoder, [](I a, I b) { return a.u == b.u; });
    case spv::OpINotEqual:
    case spv::OpLogicalNotEqual: return emit_integer(decoder, [](I a, I b) { return a.u != b.u; });
    case spv::OpULessThan: return emit_integer(decoder, [](I a, I b) { return a.u < b.u; });
    case spv::OpULessThanEqual: return emit_integer(decoder, [](I a, I b) { return a.u <= b.u; });
    case spv::OpUGreaterThan: return emit_integer(decoder, [](I a, I b) { return a.u > b.u; });
    case spv::OpUGreaterThanEqual: return emit_integer(decoder, [](I a, I b) { return a.u >= b.u; });
    case spv::OpSLessThan: return emit_integer(decoder, [](I a, I b) { return a.s() < b.s(); });
    case spv::OpSLessThanEqual: return emit_integer(decoder, [](I a, I b) { return a.s() <= b.s(); });
    case spv::OpSGreaterThan: return emit_integer(decoder, [](I a, I b) { return a.s() > b.s(); });
    case spv::OpSGreaterThanEqual: return emit_integer(decoder, [](I a, I b) { return a.s() >= b.s(); });
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpUMod:
    case spv::OpSRem:
    case spv::OpSMod: return emit_lanes<divide>(decoder, 2);
    case spv::OpShiftLeftLogical: return emit_lanes<shift>(decoder, 2) && emit_wrap_check(decoder);
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic: return emit_lanes<shift>(decoder, 2);
    case spv::OpBitFieldInsert: return emit_lanes<bit_field>(decoder, 4);
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract: return emit_lanes<bit_field>(decoder, 3);
    case spv::OpLogicalAnd:
    case spv::OpLogicalOr: return emit_lanes<connect_lanes>(decoder, 2);
    // clang-format on
    case spv::OpAny:
    case spv::OpAll:
      emit_lanes<connect_across>(decoder, 1);
      decoder.program.ops.back().d = decoder.shape_of(decoder.source[0]).length;
      return true;
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended:
      decoder.emit(extended_arithmetic, 2).variant = static_cast<uint16_t>(decoder.source.opcode);
      return true;
    default:
      return false;
  }
}

bool decode_glsl_integer(Decoder& decoder) {
  using I = Integer;
  // clang-format off
  switch (decoder.source.opcode) {
    case GLSLstd450SAbs:
      return emit_integer(decoder, [](I a) { return a.s() < 0 ? 0 - a.u : a.u; }) && emit_wrap_check(decoder);
    case GLSLstd450SSign: return emit_integer(decoder, [](I a) { return std::clamp<int64_t>(a.s(), -1, 1); });
    case GLSLstd450UMin: return emit_integer(decoder, [](I a, I b) { return std::min(a.u, b.u); });
    case GLSLstd450UMax: return emit_integer(decoder, [](I a, I b) { return std::max(a.u, b.u); });
    case GLSLstd450SMin: return emit_integer(decoder, [](I a, I b) { return std::min(a.s(), b.s()); });
    case GLSLstd450SMax: return emit_integer(decoder, [](I a, I b) { return std::max(a.s(), b.s()); });
    case GLSLstd450FindILsb: return emit_integer(decoder, [](I a) { return a.u == 0 ? -1 : std::countr_zero(a.u); });
    case GLSLstd450FindUMsb: return emit_integer(decoder, [](I a) { return highest_bit(a.u); });
    case GLSLstd450FindSMsb:
      return emit_integer(decoder, [](I a) { return highest_bit(a.s() < 0 ? ~a.u & width_mask(a.width) : a.u); });
    case GLSLstd450UClamp:
    case GLSLstd450SClamp: return emit_lanes<clamp_integer>(decoder, 3);
    default: return false;
  }
  // clang-format on
}

}  // namespace morph::run::interpreter
