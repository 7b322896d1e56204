#include "ir/constants.h"
#include "run/interpreter/decoder.h"

// Integer dot products. The vectors are in a and b, an accumulator is in c, d is the number of lanes or 0 for bytes
// packed in a word, and the variant is the opcode.
namespace morph::run::interpreter {
namespace {

__extension__ using WideSum = __int128;

bool saturates(Word opcode) { return opcode >= spv::OpSDotAccSat; }

struct DotSum {
  // It wraps.
  uint64_t bits = 0;
  // Of the positive terms and of the negative ones, between which every partial sum lies.
  long double highest = 0;
  long double lowest = 0;
  Mark mark = 0;
};

DotSum sum_products(const Op& op, const Invocation& self) {
  const bool is_unsigned = op.variant == spv::OpUDot || op.variant == spv::OpUDotAccSat;
  const bool is_mixed = op.variant == spv::OpSUDot || op.variant == spv::OpSUDotAccSat;
  const uint32_t width = op.d != 0 ? op.operand_width : 8;
  DotSum sum;
  const auto factor = [&](uint32_t first, uint32_t lane, bool is_signed) {
    const Cell& cell = self.cells[first + (op.d != 0 ? lane : 0)];
    const uint64_t bits = cell.bits >> (op.d != 0 ? 0 : 8 * lane) & width_mask(width);
    sum.mark = merged(sum.mark, cell.mark);
    return is_signed ? WideSum{sign_extend(bits, width)} : WideSum{bits};
  };
  for (uint32_t lane = 0; lane < (op.d != 0 ? op.d : 4); ++lane) {
    const WideSum a = factor(op.a, lane, !is_unsigned);
    const WideSum b = factor(op.b, lane, !is_unsigned && !is_mixed);
    const long double product = static_cast<long double>(a) * static_cast<long double>(b);
    sum.bits += static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
    (product < 0 ? sum.lowest : sum.highest) += product;
  }
  return sum;
}

// Only the last addition may overflow.
Cell accumulated(const Op& op, const DotSum& sum, const Cell& accumulator) {
  const bool is_signed = op.variant != spv::OpUDotAccSat;
  const WideSum most = width_mask(is_signed ? op.width - 1U : op.width);
  const WideSum least = is_signed ? -most - 1 : 0;
  const Mark mark = merged(sum.mark, accumulator.mark);
  if (sum.highest > static_cast<long double>(most) || sum.lowest < static_cast<long double>(least)) {
    return {0, 0, merged(mark, undefined_mark(Cause::Domain, op.origin))};
  }
  const auto widened = [&](uint64_t bits) { return is_signed ? WideSum{sign_extend(bits, op.width)} : WideSum{bits}; };
  return {static_cast<uint64_t>(std::clamp(widened(sum.bits) + widened(accumulator.bits), least, most)), 0, mark};
}

const Op* integer_dot(const Op& op, Invocation& self) {
  const DotSum sum = sum_products(op, self);
  Cell result = saturates(op.variant) ? accumulated(op, sum, self.cells[op.c]) : Cell{sum.bits, 0, sum.mark};
  result.bits &= width_mask(op.width);
  self.cells[op.result] = result;
  return &op + 1;
}

}  // namespace

bool decode_dot_product(Decoder& decoder) {
  const Source& source = decoder.source;
  if (source.opcode < spv::OpSDot || source.opcode > spv::OpSUDotAccSat) return false;
  Op& op = decoder.emit(integer_dot, saturates(source.opcode) ? 3 : 2);
  op.d = decoder.shape_of(source[0]).length;
  op.variant = static_cast<uint16_t>(source.opcode);
  return true;
}

}  // namespace morph::run::interpreter
