#include <array>
#include <bit>

#include "ir/constants.h"
#include "run/interpreter/float_controls.h"
#include "run/interpreter/float_ops.h"

// The core float instructions.
namespace morph::run::interpreter {
namespace {

// The variant has a bit for each relation that makes the result true.
constexpr uint16_t kLess = 1;
constexpr uint16_t kEqual = 2;
constexpr uint16_t kGreater = 4;
constexpr uint16_t kUnordered = 8;

FloatRules rules_in(const Op& op) { return std::bit_cast<FloatRules>(static_cast<uint8_t>(op.c)); }

void emit_test(Decoder& decoder, Handler handler, uint32_t operand_count, uint16_t variant) {
  const FloatRules rules = float_rules(decoder, decoder.shape_of(decoder.source[0]).width);
  Op& op = decoder.emit(handler, operand_count);
  op.c = std::bit_cast<uint8_t>(rules);
  op.variant = variant;
}

const Op* compare_floats(const Op& op, Invocation& self) {
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Real a(self.cells[op.a + lane], op.operand_width);
    const Real b(self.cells[op.b + lane], op.operand_width);
    const uint16_t relation = a.value < b.value    ? kLess
                              : a.value > b.value  ? kGreater
                              : a.value == b.value ? kEqual
                                                   : kUnordered;
    const auto is_known = [&](uint32_t first) {
      return is_pinned(self.cells[first + lane], op.operand_width, rules_in(op));
    };
    const Mark mark = op.c != 0 && is_known(op.a) && is_known(op.b) ? 0 : comparison_mark(a, b);
    self.cells[op.result + lane] = {(op.variant & relation) != 0 ? 1U : 0U, 0, mark};
  }
  return &op + 1;
}

// The variant is 1 for a NaN, and 0 for an infinity.
const Op* classify(const Op& op, Invocation& self) {
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Cell& cell = self.cells[op.a + lane];
    const Real a(cell, op.operand_width);
    const bool is_certain = a.error != kUnbounded || is_pinned(cell, op.operand_width, rules_in(op));
    const bool answer = op.variant != 0 ? std::isnan(a.value) : std::isinf(a.value);
    self.cells[op.result + lane] = {answer ? 1U : 0U, 0, a.verdict(is_certain)};
  }
  return &op + 1;
}

bool decode_comparison(Decoder& decoder) {
  struct Row {
    spv::Op ordered;
    spv::Op unordered;
    uint16_t relations;
  };
  constexpr std::array<Row, 6> kRows = {
      {{spv::OpFOrdEqual, spv::OpFUnordEqual, kEqual},
       {spv::OpFOrdNotEqual, spv::OpFUnordNotEqual, kLess | kGreater},
       {spv::OpFOrdLessThan, spv::OpFUnordLessThan, kLess},
       {spv::OpFOrdGreaterThan, spv::OpFUnordGreaterThan, kGreater},
       {spv::OpFOrdLessThanEqual, spv::OpFUnordLessThanEqual, kLess | kEqual},
       {spv::OpFOrdGreaterThanEqual, spv::OpFUnordGreaterThanEqual, kGreater | kEqual}}};
  const Word opcode = decoder.source.opcode;
  if (opcode == spv::OpIsNan || opcode == spv::OpIsInf) {
    emit_test(decoder, classify, 1, opcode == spv::OpIsNan ? 1 : 0);
    return true;
  }
  const auto* row = std::ranges::find_if(kRows, [&](const Row& at) {
    return is_one_of(opcode, {at.ordered, at.unordered});
  });
  if (row == kRows.end()) return false;
  emit_test(decoder, compare_floats, 2, row->relations | (opcode == row->unordered ? kUnordered : 0));
  return true;
}

const Op* convert_float(const Op& op, Invocation& self) {
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    self.cells[op.result + lane] = converted(Real(self.cells[op.a + lane], op.operand_width), op.width).cell(op.origin);
  }
  return &op + 1;
}

template <bool kIsSigned>
const Op* integer_to_float(const Op& op, Invocation& self) {
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Cell& from = self.cells[op.a + lane];
    const double value =
        kIsSigned ? static_cast<double>(sign_extend(from.bits, op.operand_width)) : static_cast<double>(from.bits);
    // From here up, the double may itself be rounded.
    const double lost = std::abs(value) >= 0x1p53 ? std::abs(value) * 0x1p-52 : 0;
    self.cells[op.result + lane] = Real(value, op.width).with_error(lost).depending_on(from.mark).cell(op.origin);
  }
  return &op + 1;
}

template <bool kIsSigned>
const Op* float_to_integer(const Op& op, Invocation& self) {
  const double limit = static_cast<double>(uint64_t{1} << (op.width - 1)) * (kIsSigned ? 1 : 2);
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Real whole = trunc_of(Real(self.cells[op.a + lane], op.operand_width));
    Cell result{0, 0, whole.verdict(whole.error == 0)};
    if (whole.value >= (kIsSigned ? -limit : 0) && whole.value < limit) {
      result.bits = kIsSigned ? static_cast<uint64_t>(static_cast<int64_t>(whole.value)) & width_mask(op.width)
                              : static_cast<uint64_t>(whole.value);
    } else if (whole.undefined == 0) {
      result.mark = undefined_mark(Cause::Conversion, op.origin);
    }
    self.cells[op.result + lane] = result;
  }
  return &op + 1;
}

// Every product of vectors and matrices: a has d rows, and b has `variant` rows. Matrices lie column by column.
const Op* multiply_matrices(const Op& op, Invocation& self) {
  for (uint32_t index = 0; index < op.count; ++index) {
    const Cell* row = self.cells + op.a + index % op.d;
    const Cell* column = self.cells + op.b + size_t{index / op.d} * op.variant;
    Real sum = real_at(op, row[0]) * real_at(op, column[0]);
    for (size_t term = 1; term < op.variant; ++term) {
      sum = sum + real_at(op, row[term * op.d]) * real_at(op, column[term]);
    }
    self.cells[op.result + index] = sum.cell(op.origin);
  }
  return &op + 1;
}

bool emit_product(Decoder& decoder, uint32_t terms) {
  const uint32_t rows = decoder.cell_count(decoder.type_of(decoder.source[0])) / terms;
  Op& op = decoder.emit(multiply_matrices, 2);
  op.d = rows;
  op.variant = static_cast<uint16_t>(terms);
  return true;
}

bool emit_conversion(Decoder& decoder, Handler handler) {
  decoder.emit(handler, 1);
  return true;
}

// What would be a denormal half becomes a zero.
Real quantised(const Real& a) {
  constexpr double kLeastHalf = float_format(16).smallest_normal;
  const Real half = converted(a, 16);
  if (std::abs(half.value) >= kLeastHalf) return converted(half, a.width);
  const double most = std::abs(a.value) + a.error;
  Real zero = a.giving(std::copysign(0.0, a.value));
  zero.sign_open = most != 0 || a.sign_open;
  return zero.with_error(most < kLeastHalf * 0.999 ? 0 : most + kLeastHalf);
}

}  // namespace

bool decode_float(Decoder& decoder) {
  using R = const Real&;
  if (decode_controlled_float(decoder)) return true;
  // clang-format off
  switch (decoder.source.opcode) {
    case spv::OpFAdd: return emit_float(decoder, [](R a, R b) { return a + b; });
    case spv::OpFSub: return emit_float(decoder, [](R a, R b) { return a - b; });
    case spv::OpFMul: return emit_float(decoder, [](R a, R b) { return a * b; });
    case spv::OpFDiv: return emit_float(decoder, [](R a, R b) { return a / b; });
    case spv::OpFNegate: return emit_float(decoder, [](R a) { return -a; });
    case spv::OpFRem:
      return emit_float(decoder, [](R a, R b) { return (a - b * trunc_of(a / b)).undefined_if(b.value == 0); });
    case spv::OpFMod:
      return emit_float(decoder, [](R a, R b) { return (a - b * floor_of(a / b)).undefined_if(b.value == 0); });
    case spv::OpQuantizeToF16: return emit_float(decoder, [](R a) { return quantised(a); });
    case spv::OpFConvert: return emit_conversion(decoder, convert_float);
    case spv::OpConvertSToF: return emit_conversion(decoder, integer_to_float<true>);
    case spv::OpConvertUToF: return emit_conversion(decoder, integer_to_float<false>);
    case spv::OpConvertFToS: return emit_conversion(decoder, float_to_integer<true>);
    case spv::OpConvertFToU: return emit_conversion(decoder, float_to_integer<false>);
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar:
    case spv::OpOuterProduct: return emit_product(decoder, 1);
    case spv::OpDot:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: return emit_product(decoder, decoder.shape_of(decoder.source[0]).length);
    default: return decode_comparison(decoder);
  }
  // clang-format on
}

}  // namespace morph::run::interpreter
