#include "run/interpreter/float_controls.h"

#include <bit>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "run/interface/layout.h"
#include "run/interpreter/float_ops.h"

namespace morph::run::interpreter {
namespace {

// Of SPV_KHR_float_controls2, which the oldest headers that we build with lack.
constexpr Word kFastMathDefault = 6028;
constexpr Word kAllowsRewriting = Word{spv::FPFastMathModeAllowRecipMask} | spv::FPFastMathModeFastMask | 0x70000;
constexpr Word kIgnoresSpecials = Word{spv::FPFastMathModeNotNaNMask} | spv::FPFastMathModeNotInfMask |
                                  spv::FPFastMathModeNSZMask | spv::FPFastMathModeFastMask;

void apply_fast_math(FloatRules& rules, uint64_t flags) {
  rules.is_precise = (flags & kAllowsRewriting) == 0;
  rules.keeps_specials = (flags & kIgnoresSpecials) == 0;
}

bool is_denormal(double value, uint32_t width) {
  return value != 0 && std::abs(value) < float_format(width).smallest_normal;
}

// The true result is `value` plus `residue`, which is too small to show in a double. Nothing if the rules leave it
// open.
std::optional<Cell> rounded_once(double value, double residue, uint32_t width, FloatRules rules) {
  uint64_t bits = float_bits(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value, width);
  const double nearest = float_value(bits, width);
  if (std::isfinite(value) && (nearest != value || residue != 0)) {
    if (!rules.rounds_to_even && !rules.rounds_to_zero) return std::nullopt;
    const bool is_further_out = nearest == value ? residue * value < 0 : std::abs(nearest) > std::abs(value);
    if (rules.rounds_to_zero && is_further_out) --bits;
  }
  if (is_denormal(value, width) && !rules.keeps_denormals) {
    // One that rounds up to a normal number may be flushed or not.
    if (!rules.flushes_denormals || !is_denormal(nearest, width)) return std::nullopt;
    return Cell{0, 0, kSignOpen};
  }
  const Cell result{bits, 0, float_value(bits, width) == 0 && !rules.keeps_specials ? kSignOpen : 0};
  return is_pinned(result, width, rules) ? std::optional(result) : std::nullopt;
}

// Products of floats up to 32 bits are exact in a double, and Knuth's two-sum gives what a sum loses.
std::optional<Cell> pinned_result(const Op& op, const Cell& a, const Cell& b, FloatRules rules) {
  if (op.width == 64 || !is_pinned(a, op.width, rules) || !is_pinned(b, op.width, rules)) return std::nullopt;
  const double x = float_value(a.bits, op.width);
  const double y = op.variant == spv::OpFSub ? -float_value(b.bits, op.width) : float_value(b.bits, op.width);
  const double value = op.variant == spv::OpFMul ? x * y : x + y;
  const double taken = value - x;
  const double residue = op.variant == spv::OpFMul ? 0 : (x - (value - taken)) + (y - taken);
  std::optional<Cell> result = rounded_once(value, residue, op.width, rules);
  if (result && value == 0) result->mark |= (a.mark | b.mark) & kSignOpen;
  return result;
}

// It is never regrouped, so only its own result is rounded. The rules are in c, and d is 0 for a scalar factor.
const Op* precise_arithmetic(const Op& op, Invocation& self) {
  const auto rules = std::bit_cast<FloatRules>(static_cast<uint8_t>(op.c));
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Cell& a = self.cells[op.a + lane];
    const Cell& b = self.cells[op.b + lane * op.d];
    Real x(a, op.width);
    Real y(b, op.width);
    x.span = std::abs(x.value);
    y.span = std::abs(y.value);
    x.terms = y.terms = 1;
    Real result = op.variant == spv::OpFMul ? x * y : op.variant == spv::OpFSub ? x - y : x + y;
    result.terms = 1;
    if (result.error != 0) result.span = std::abs(result.value);
    self.cells[op.result + lane] = pinned_result(op, a, b, rules).value_or(result.cell(op.origin));
  }
  return &op + 1;
}

const Op* negate_exactly(const Op& op, Invocation& self) {
  const auto rules = std::bit_cast<FloatRules>(static_cast<uint8_t>(op.c));
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Cell& a = self.cells[op.a + lane];
    const bool is_certain = is_pinned(a, op.width, rules) && !std::isnan(float_value(a.bits, op.width));
    self.cells[op.result + lane] = is_certain ? Cell{a.bits ^ uint64_t{1} << (op.width - 1), a.bound, a.mark}
                                              : (-Real(a, op.width)).cell(op.origin);
  }
  return &op + 1;
}

// d holds the operand's rules.
const Op* convert_in_mode(const Op& op, Invocation& self) {
  const auto rules = std::bit_cast<FloatRules>(static_cast<uint8_t>(op.c));
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Cell& a = self.cells[op.a + lane];
    std::optional<Cell> result;
    if (is_pinned(a, op.operand_width, std::bit_cast<FloatRules>(static_cast<uint8_t>(op.d)))) {
      result = rounded_once(float_value(a.bits, op.operand_width), 0, op.width, rules);
    }
    // The usual rules know more about a zero's sign.
    if (!result || result->bits == 0) result = converted(Real(a, op.operand_width), op.width).cell(op.origin);
    self.cells[op.result + lane] = *result;
  }
  return &op + 1;
}

Op& emit_with_rules(Decoder& decoder, Handler handler, uint32_t operand_count, FloatRules rules) {
  Op& op = decoder.emit(handler, operand_count);
  op.c = std::bit_cast<uint8_t>(rules);
  return op;
}

bool decode_rounded_conversion(Decoder& decoder, FloatRules rules) {
  const auto mode = decoration(decoder.module, decoder.source.id, spv::DecorationFPRoundingMode);
  if (mode) {
    rules.rounds_to_even = mode == spv::FPRoundingModeRTE;
    rules.rounds_to_zero = mode == spv::FPRoundingModeRTZ;
  }
  if (!mode && !rules.is_precise) return false;
  const FloatRules operand_rules = float_rules(decoder, decoder.shape_of(decoder.source[0]).width);
  emit_with_rules(decoder, convert_in_mode, 1, rules).d = std::bit_cast<uint8_t>(operand_rules);
  return true;
}

}  // namespace

void decode_float_modes(Decoder& decoder, Id entry_function) {
  for (const Inst mode : decoder.module.section(Section::ExecutionModes)) {
    if (mode[0] != entry_function) continue;
    const Word which = mode[1];
    if (which == kFastMathDefault) {
      apply_fast_math(decoder.program.rules_for(decoder.shape(mode[2]).width),
                      decoder.known_bits(mode[3]).value_or(~0U));
    }
    FloatRules& rules = decoder.program.rules_for(mode[2]);
    if (which == spv::ExecutionModeSignedZeroInfNanPreserve) rules.keeps_specials = true;
    if (which == spv::ExecutionModeDenormPreserve) rules.keeps_denormals = true;
    if (which == spv::ExecutionModeDenormFlushToZero) rules.flushes_denormals = true;
    if (which == spv::ExecutionModeRoundingModeRTE) rules.rounds_to_even = true;
    if (which == spv::ExecutionModeRoundingModeRTZ) rules.rounds_to_zero = true;
  }
}

FloatRules float_rules(Decoder& decoder, uint32_t width) {
  const IdInfo& known = decoder.info(decoder.source.id);
  if (known.is_relaxed) return {};
  FloatRules rules = decoder.program.rules_for(width);
  if (!known.has_float_decoration) return rules;
  if (decoration(decoder.module, decoder.source.id, spv::DecorationNoContraction)) rules.is_precise = true;
  if (const auto flags = decoration(decoder.module, decoder.source.id, spv::DecorationFPFastMathMode)) {
    apply_fast_math(rules, *flags);
  }
  return rules;
}

bool decode_controlled_float(Decoder& decoder) {
  const Word opcode = decoder.source.opcode;
  const FloatRules rules = float_rules(decoder, decoder.shape(decoder.source.type).width);
  if (opcode == spv::OpFConvert) return decode_rounded_conversion(decoder, rules);
  if (opcode == spv::OpFNegate && (rules.keeps_specials || rules.keeps_denormals)) {
    emit_with_rules(decoder, negate_exactly, 1, rules);
    return true;
  }
  const bool scales = opcode == spv::OpVectorTimesScalar || opcode == spv::OpMatrixTimesScalar;
  const bool is_basic = scales || opcode == spv::OpFAdd || opcode == spv::OpFSub || opcode == spv::OpFMul;
  if (!is_basic || !rules.is_precise) return false;
  Op& op = emit_with_rules(decoder, precise_arithmetic, 2, rules);
  op.d = scales ? 0 : 1;
  op.variant = static_cast<uint16_t>(scales ? Word{spv::OpFMul} : opcode);
  return true;
}

bool is_pinned(const Cell& cell, uint32_t width, FloatRules rules) {
  if (is_doubtful(cell.mark)) return false;
  if (!is_fragile(cell.bits, width)) return true;
  return std::isfinite(float_value(cell.bits, width)) ? rules.keeps_denormals : rules.keeps_specials;
}

Mark mark_of_stored(const Program& program, const Cell& cell, uint32_t width) {
  const Mark usual = mark_of_bits(cell, width);
  if (usual == 0 || is_doubtful(cell.mark)) return usual;
  const FloatRules rules = program.rules_for(width);
  const double value = float_value(cell.bits, width);
  const bool is_kept = value == 0 ? rules.keeps_specials : is_pinned(cell, width, rules) && !std::isnan(value);
  return is_kept ? cell.mark & kSignOpen : usual;
}

}  // namespace morph::run::interpreter
