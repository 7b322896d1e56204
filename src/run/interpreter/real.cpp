#include "run/interpreter/real.h"

#include <algorithm>
#include <bit>

#include "ir/constants.h"
#include "run/images/texel.h"

namespace morph::run::interpreter {
namespace {

// Coarser than any number's, so that a zero never decides a sum's grain.
constexpr int kGrainOfZero = 4096;
constexpr int kDoubleFractionBits = 52;
constexpr int kDoubleBias = 1023;

struct FloatFormat {
  int digits;
  int largest_exponent;
  double smallest_normal;
  // Relative. Vulkan promises no more precision for 64 bits than for 32.
  double ulp;
};

constexpr FloatFormat float_format(uint32_t width) {
  if (width == 32) return {24, 127, 0x1p-126, 0x1p-23};
  return width == 16 ? FloatFormat{11, 15, 0x1p-14, 0x1p-10} : FloatFormat{53, 1023, 0x1p-1022, 0x1p-23};
}

int exponent_of(double value) {
  return static_cast<int>(std::bit_cast<uint64_t>(value) >> kDoubleFractionBits & 0x7ff) - kDoubleBias;
}

int grain_of(double value) {
  if (value == 0) return kGrainOfZero;
  const int zeros = std::countr_zero(std::bit_cast<uint64_t>(value) | uint64_t{1} << kDoubleFractionBits);
  return exponent_of(value) - kDoubleFractionBits + zeros;
}

double rounded_to(uint32_t width, double value) {
  if (width == 32) return static_cast<float>(value);
  return width == 16 ? from_half(to_half(value)) : value;
}

// Every NaN is the same one, so that the order of operands never shows.
uint64_t float_bits(double value, uint32_t width) {
  if (std::isnan(value)) value = std::numeric_limits<double>::quiet_NaN();
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return width == 16 ? to_half(value) : std::bit_cast<uint64_t>(value);
}

float rounded_up(double bound) {
  if (bound == 0) return 0;
  const float near = std::max(static_cast<float>(bound), std::numeric_limits<float>::min());
  return near < bound ? std::nextafter(near, std::numeric_limits<float>::infinity()) : near;
}

bool is_never_rounded(const Real& real, uint32_t width) {
  const FloatFormat format = float_format(width);
  const int exponent = exponent_of(real.span);
  return real.span == 0 || (exponent < real.grain + format.digits && exponent <= format.largest_exponent &&
                            real.grain > -format.largest_exponent);
}

// Rounds a value to its width, and accounts for that.
void settle(Real& real) {
  if (real.span == 0) real.grain = kGrainOfZero;
  if (real.error == 0 && is_never_rounded(real, real.width)) return;
  const FloatFormat format = float_format(real.width);
  real.value = rounded_to(real.width, real.value);
  real.error += real.span * format.ulp + format.smallest_normal;
  if (!std::isfinite(real.value) || std::isnan(real.error)) real.error = kUnbounded;
}

bool may_be_negative(const Real& real) { return std::signbit(real.value) || real.sign_open || real.low() < 0; }

Real combined(const Real& a, const Real& b, double value, double span, int grain, double error) {
  Real result;
  result.value = value;
  result.span = span;
  result.grain = std::clamp(grain, -kGrainOfZero, kGrainOfZero);
  result.error = error;
  result.undefined = merged(a.undefined, b.undefined);
  result.width = a.width;
  result.sign_open = value == 0 && (span != 0 || may_be_negative(a) || may_be_negative(b));
  settle(result);
  return result;
}

Real extreme(const Real& a, const Real& b, bool take_second) {
  Real result = take_second || std::isnan(a.value) ? b : a;
  if (comparison_mark(a, b) == kInexact) result.error = std::max(a.error, b.error);
  result.sign_open |= a.value == 0 && b.value == 0 && (a.sign_open || b.sign_open);
  result.undefined = merged(a.undefined, b.undefined);
  return result;
}

}  // namespace

Real::Real(double number, uint32_t bits) : value(number), span(std::abs(number)), grain(grain_of(number)), width(bits) {
  sign_open = number == 0 && std::signbit(number);
  // Its own last digit may lie below the normal range, as long as its first does not.
  if (span < float_format(bits).smallest_normal || !std::isfinite(number) || rounded_to(bits, number) != number) {
    settle(*this);
  }
}

Real::Real(const Cell& cell, uint32_t bits)
    : Real(bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(cell.bits)) : float_value(cell.bits, bits), bits) {
  sign_open |= (cell.mark & kSignOpen) != 0;
  if (is_undefined(cell.mark)) {
    undefined = merged(cell.mark);
  } else if ((cell.mark & kInexact) != 0) {
    if (cell.bound == 0) error = kUnbounded;
    error += cell.bound;
  } else if (cell.bound != 0) {
    span = cell.bound;
    grain = static_cast<int>(payload_of(cell.mark)) - kGrainOfZero;
  }
}

Cell Real::cell(uint32_t origin) const {
  const uint64_t bits = float_bits(value, width);
  if (undefined != 0) return {bits, 0, payload_of(undefined) == 0 ? undefined | origin << kPayloadShift : undefined};
  if (error != 0) return {bits, rounded_up(error), kInexact};
  return {bits, rounded_up(span),
          static_cast<Mark>(grain + kGrainOfZero) << kPayloadShift | (sign_open ? kSignOpen : 0)};
}

Real Real::with_error(double extra) const {
  Real result = *this;
  result.error = std::isnan(extra) ? kUnbounded : error + extra;
  return result;
}

Real Real::undefined_if(bool condition, Cause cause) const {
  return condition && undefined == 0 ? depending_on(undefined_mark(cause, 0)) : *this;
}

Real Real::depending_on(Mark mark) const {
  Real result = with_error((mark & kInexact) != 0 ? kUnbounded : 0);
  if (is_undefined(mark)) result.undefined = merged(undefined, mark);
  return result;
}

Real operator-(Real a) {
  a.value = -a.value;
  a.sign_open = a.value == 0;
  return a;
}

Real operator+(const Real& a, const Real& b) {
  return combined(a, b, a.value + b.value, a.span + b.span, std::min(a.grain, b.grain), a.error + b.error);
}

Real operator*(const Real& a, const Real& b) {
  double error = a.error == 0 && b.error == 0 ? 0 : a.span * b.error + b.span * a.error + a.error * b.error;
  const double span = a.span * b.span;
  const bool underflows = span == 0 && a.span != 0 && b.span != 0;
  if (underflows) error = kUnbounded;
  return combined(a, b, a.value * b.value, span, a.grain + b.grain, error);
}

Real operator/(const Real& a, const Real& b) {
  if (b.error == 0 && b.value != 0 && grain_of(b.value) == exponent_of(b.value)) {
    const Real reciprocal = b.like(1 / b.value).depending_on(b.undefined);
    if (reciprocal.error == 0) return a * reciprocal;
  }
  const double least = std::abs(b.value) - 2 * b.error;
  const FloatFormat format = float_format(a.width);
  const double span = a.span / std::abs(b.value);
  // Vulkan allows 2.5 ULP, for divisors whose reciprocals are normal.
  const bool is_bounded = least > 0 && std::abs(b.value) * format.smallest_normal <= 1;
  const double error = is_bounded ? (a.error + span * b.error) / least + 2.5 * format.ulp * span : kUnbounded;
  return combined(a, b, a.value / b.value, span, -kGrainOfZero, error);
}

Mark comparison_mark(const Real& a, const Real& b) {
  const bool is_certain = (a.error == 0 && b.error == 0) || a.high() < b.low() || b.high() < a.low();
  return merged(a.verdict(is_certain), b.undefined);
}

Real minimum(const Real& a, const Real& b) { return extreme(a, b, b.value < a.value); }

Real maximum(const Real& a, const Real& b) { return extreme(a, b, b.value > a.value); }

Real absolute(const Real& a) { return std::signbit(a.value) ? -a : a; }

Real converted(const Real& a, uint32_t width) {
  Real result = Real(a.value, width).with_error(a.error).depending_on(a.undefined);
  result.sign_open |= a.sign_open;
  return result;
}

Real stepped(RealFunction function, const Real& a) {
  Real result = a.like(function(a.value)).depending_on(a.undefined);
  result.sign_open = result.value == 0 && may_be_negative(a);
  return a.error == 0 ? result : result.with_error(function(a.high()) - function(a.low()));
}

Real approximated(RealFunction function, const Real& a, double ulps, double absolute_error) {
  const FloatFormat format = float_format(a.width);
  const Real result = a.like(function(a.value)).depending_on(a.undefined);
  const double inherited = a.error == 0 ? 0 : std::abs(function(a.value + a.error) - function(a.value - a.error));
  return result.with_error(a.error == kUnbounded
                               ? kUnbounded
                               : inherited + ulps * format.ulp * result.span + absolute_error + format.smallest_normal);
}

Real floor_of(const Real& a) {
  return stepped([](double x) { return std::floor(x); }, a);
}

Real trunc_of(const Real& a) {
  return stepped([](double x) { return std::trunc(x); }, a);
}

bool is_fragile(uint64_t bits, uint32_t width) {
  const int fraction_bits = float_format(width).digits - 1;
  const uint64_t magnitude = bits & width_mask(width - 1);
  const uint64_t exponent = magnitude >> fraction_bits;
  return magnitude != 0 && (exponent == 0 || exponent == width_mask(width - 1) >> fraction_bits);
}

Mark mark_of_bits(const Cell& cell, uint32_t width) {
  if (is_undefined(cell.mark)) return cell.mark;
  if ((cell.mark & kInexact) != 0 || is_fragile(cell.bits, width)) return kInexact;
  return cell.bits == uint64_t{1} << (width - 1) ? kSignOpen : cell.mark & kSignOpen;
}

Cell relaxed_float(const Cell& cell) {
  const Real real(cell, 32);
  const bool survives = real.error == 0 && is_never_rounded(real, 16) && real.span < 0x1p14;
  return survives || is_undefined(cell.mark) ? cell : depending_on(cell, kInexact);
}

}  // namespace morph::run::interpreter
