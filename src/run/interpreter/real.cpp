#include "run/interpreter/real.h"

#include <algorithm>
#include <bit>

#include "ir/constants.h"
#include "run/images/texel.h"
#include "run/interface/layout.h"

namespace morph::run::interpreter {
namespace {

// Coarser than any number's, so that a zero never decides a sum's grain.
constexpr int kGrainOfZero = 4096;
constexpr int kDoubleFractionBits = 52;
constexpr int kDoubleBias = 1023;
// What SPIR-V asks of RelaxedPrecision: a half's digits, up to 2^14.
constexpr FloatFormat kRelaxedFormat = {11, 13, 0x1p-14, 0x1p-10, 0x1p14};
// We round to the nearest and an implementation in either direction, so the two can be more than one unit apart.
constexpr double kUlpsOfRounding = 2;
// A mark's payload holds the grain, or the upper half of the span as a float, and above that the terms after the first.
constexpr uint32_t kTermsShift = 15;
constexpr uint32_t kBelowTerms = (1U << kTermsShift) - 1;
constexpr uint32_t kMostTerms = 512;

int exponent_of(double value) {
  return static_cast<int>(std::bit_cast<uint64_t>(value) >> kDoubleFractionBits & 0x7ff) - kDoubleBias;
}

int grain_of(double value) {
  if (value == 0) return kGrainOfZero;
  const int zeros = std::countr_zero(std::bit_cast<uint64_t>(value) | uint64_t{1} << kDoubleFractionBits);
  return exponent_of(value) - kDoubleFractionBits + zeros;
}

float rounded_up(double bound) {
  if (bound == 0) return 0;
  const float near = std::max(static_cast<float>(bound), std::numeric_limits<float>::min());
  return near < bound ? std::nextafter(near, std::numeric_limits<float>::infinity()) : near;
}

bool is_never_rounded(const Real& real) {
  const FloatFormat format = real.format();
  const int exponent = exponent_of(real.span);
  return real.span == 0 || (exponent < real.grain + format.digits && exponent <= format.largest_exponent &&
                            real.grain >= exponent_of(format.smallest_normal));
}

void add_rounding(Real& real) {
  const FloatFormat format = real.format();
  real.value = rounded_to(real.width, real.value);
  real.error += kUlpsOfRounding * (real.span + real.error) * format.ulp + format.smallest_normal;
  if (!(real.span + real.error <= format.largest) || !std::isfinite(real.value)) real.error = kUnbounded;
}

// Rounds a value to its width, and accounts for that.
void settle(Real& real) {
  if (real.span == 0) real.grain = kGrainOfZero;
  if (real.error != 0 || !is_never_rounded(real)) add_rounding(real);
}

bool may_be_negative(const Real& real) { return std::signbit(real.value) || real.sign_open || real.low() < 0; }

Real combined(const Real& a, const Real& b, double value, double span, int grain, double error) {
  Real result = a.involving(b);
  result.is_relaxed |= b.is_relaxed;
  result.value = value;
  result.span = span;
  result.terms = 1;
  result.grain = std::clamp(grain, -kGrainOfZero, kGrainOfZero);
  result.error = error;
  result.sign_open = value == 0 && (span != 0 || may_be_negative(a) || may_be_negative(b));
  settle(result);
  return result;
}

// Whether it is this magnitude however it is computed, and `other` has bounds already.
bool is_neutral(const Real& real, double magnitude, const Real& other) {
  return other.error != 0 && real.error == 0 && real.span == magnitude && std::abs(real.value) == magnitude;
}

Real extreme(const Real& a, const Real& b, bool take_second) {
  Real result = (take_second || std::isnan(a.value) ? b.involving(a) : a.involving(b));
  if (is_inexact(comparison_mark(a, b))) result.error = std::max(a.error, b.error);
  result.sign_open |= a.value == 0 && b.value == 0 && (a.sign_open || b.sign_open);
  return result;
}

// The most that a monotonic function can move over the range.
double inherited_error(RealFunction function, const Real& a) {
  if (a.error == 0 || a.error == kUnbounded) return a.error;
  const double below = std::abs(function(a.value) - function(a.low()));
  const double above = std::abs(function(a.high()) - function(a.value));
  if (std::isnan(below + above)) return kUnbounded;
  return std::max(below, above);
}

}  // namespace

double rounded_to(uint32_t width, double value) {
  if (width == 32) return static_cast<float>(value);
  return width == 16 ? from_half(to_half(value)) : value;
}

Real::Real(double number, uint32_t bits, bool relaxed)
    : value(number),
      span(std::abs(number)),
      grain(grain_of(number)),
      width(static_cast<uint8_t>(bits)),
      is_relaxed(relaxed && bits == 32),
      sign_open(number == 0 && std::signbit(number)) {
  // Its own last digit may lie below the normal range, as long as its first does not.
  if (is_relaxed || span < float_format(bits).smallest_normal || !std::isfinite(number) ||
      rounded_to(bits, number) != number) {
    settle(*this);
  }
}

Real::Real(const Cell& cell, uint32_t bits, bool relaxed)
    : Real(bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(cell.bits)) : float_value(cell.bits, bits), bits) {
  is_relaxed = relaxed && bits == 32;
  sign_open |= (cell.mark & kSignOpen) != 0;
  if (is_undefined(cell.mark)) {
    undefined = merged(cell.mark);
  } else if (cell.has_bounds()) {
    error += cell.bound;
    span = std::max<double>(span, std::bit_cast<float>((payload_of(cell.mark) & kBelowTerms) << 16));
    terms += payload_of(cell.mark) >> kTermsShift;
  } else if (is_inexact(cell.mark)) {
    error = kUnbounded;
    doubt = std::max(doubt, cause_of(cell.mark));
  } else if (cell.bound != 0) {
    span = cell.bound;
    grain = static_cast<int>(payload_of(cell.mark) & kBelowTerms) - kGrainOfZero;
    terms += payload_of(cell.mark) >> kTermsShift;
  }
}

Cell Real::cell(uint32_t origin) const {
  // Every NaN is the same one, so that the order of operands never shows.
  const uint64_t bits = float_bits(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value, width);
  if (undefined != 0) return {bits, 0, payload_of(undefined) == 0 ? undefined | origin << kPayloadShift : undefined};
  const Mark later_terms = (std::min(terms, kMostTerms) - 1) << (kTermsShift + kPayloadShift);
  if (error == 0) {
    return {bits, rounded_up(span),
            static_cast<Mark>(grain + kGrainOfZero) << kPayloadShift | later_terms | (sign_open ? kSignOpen : 0)};
  }
  if (!std::isfinite(rounded_up(span + error))) return {bits, 0, inexact_mark(doubt)};
  const Mark short_span = std::bit_cast<Mark>(static_cast<float>(span)) >> 16;
  return {bits, rounded_up(error),
          inexact_mark(is_relaxed ? Cause::Relaxed : Cause::Rounding) | short_span << kPayloadShift | later_terms};
}

FloatFormat Real::format() const { return is_relaxed ? kRelaxedFormat : float_format(width); }

Mark Real::verdict(bool is_certain) const {
  return undefined != 0 ? undefined : inexact_unless(is_certain, error == kUnbounded ? doubt : Cause::Threshold);
}

Real Real::with_error(double extra) const {
  Real result = *this;
  result.error = std::isnan(extra) ? kUnbounded : error + extra;
  return result;
}

Real Real::involving(const Real& other) const {
  Real result = *this;
  result.undefined = merged(undefined, other.undefined);
  result.doubt = std::max(doubt, other.doubt);
  return result;
}

Real Real::undefined_if(bool condition, Cause cause) const {
  return condition && undefined == 0 ? depending_on(undefined_mark(cause, 0)) : *this;
}

Real Real::depending_on(Mark mark) const {
  Real result = with_error(is_inexact(mark) ? kUnbounded : 0);
  if (is_inexact(mark)) result.doubt = std::max(doubt, cause_of(mark));
  if (is_undefined(mark)) result.undefined = merged(undefined, mark);
  return result;
}

Real operator-(Real a) {
  a.value = -a.value;
  a.sign_open = a.value == 0;
  return a;
}

Real operator+(const Real& a, const Real& b) {
  if (is_neutral(a, 0, b) || is_neutral(b, 0, a)) {
    Real result = a.error != 0 ? a.involving(b) : b.involving(a);
    result.value = a.value + b.value;
    return result;
  }
  Real sum = combined(a, b, a.value + b.value, a.span + b.span, std::min(a.grain, b.grain), a.error + b.error);
  sum.terms = std::max((a.span != 0 ? a.terms : 0) + (b.span != 0 ? b.terms : 0), 1U);
  if (sum.error == 0) return sum;
  // The further terms of each side may now be added to the other side one by one.
  return sum.with_error(kUlpsOfRounding * sum.format().ulp * ((a.terms - 1) * b.span + (b.terms - 1) * a.span));
}

Real operator*(const Real& a, const Real& b) {
  if (is_neutral(a, 1, b) || is_neutral(b, 1, a)) {
    Real result = a.error != 0 ? a.involving(b) : b.involving(a);
    result.value = a.value * b.value;
    return result;
  }
  const double x = std::abs(a.value);
  const double y = std::abs(b.value);
  double error = a.error == 0 && b.error == 0 ? 0 : x * b.error + y * a.error + a.error * b.error;
  const double span = a.span * b.span;
  const bool underflows = span == 0 && a.span != 0 && b.span != 0;
  if (underflows) error = kUnbounded;
  Real result = combined(a, b, a.value * b.value, span, a.grain + b.grain, error);
  // The error allows for multiplying out both factors. Later operations allow for one, or repeated squaring would
  // soon leave no bound.
  if (result.error != 0) result.span = std::max(a.span * y, x * b.span);
  return result;
}

Real operator/(const Real& a, const Real& b) {
  if (b.error == 0 && b.value != 0 && grain_of(b.value) == exponent_of(b.value)) {
    const Real reciprocal = b.giving(1 / b.value);
    if (reciprocal.error == 0) return a * reciprocal;
  }
  const double divisor = std::abs(b.value);
  const double least = divisor - b.error;
  const FloatFormat format = a.format();
  const double span = a.span / divisor;
  // Vulkan allows 2.5 ULP, for divisors whose reciprocals are normal.
  const bool is_bounded = least >= format.smallest_normal && (divisor + b.error) * format.smallest_normal <= 1;
  const double inherited = (a.error + std::abs(a.value) / divisor * b.error) / least;
  const double error = is_bounded ? inherited + 2.5 * format.ulp * (span + inherited) : kUnbounded;
  return combined(a, b, a.value / b.value, span, -kGrainOfZero, error);
}

Mark comparison_mark(const Real& a, const Real& b) {
  const bool is_certain = (a.error == 0 && b.error == 0) || a.high() < b.low() || b.high() < a.low();
  return merged(a.verdict(is_certain), b.verdict(is_certain));
}

Real either(const Real& chosen, const Real& other) {
  Real result = chosen.with_error(std::max(std::abs(chosen.value - other.value) + other.error - chosen.error, 0.0));
  result.doubt = std::max(chosen.doubt, other.doubt);
  result.sign_open |= other.sign_open;
  return other.undefined != 0 ? result.with_error(kUnbounded) : result;
}

Real decided(const Real& chosen, const Real& other, Mark decision) {
  // An operand with no bound may be a NaN, and then anything may come of it.
  if (!is_inexact(decision) || cause_of(decision) == Cause::Precision) return chosen.depending_on(decision);
  return either(chosen, other);
}

Real minimum(const Real& a, const Real& b) { return extreme(a, b, b.value < a.value); }

Real maximum(const Real& a, const Real& b) { return extreme(a, b, b.value > a.value); }

Real absolute(const Real& a) { return std::signbit(a.value) ? -a : a; }

Real converted(const Real& a, uint32_t width) {
  if (width == a.width && a.error != 0) return a;
  Real result = Real(a.value, width).with_error(a.error).involving(a);
  if (a.error != 0 && width < a.width) add_rounding(result);
  result.sign_open |= a.sign_open;
  return result;
}

Real stepped(RealFunction function, const Real& a) {
  Real result = a.giving(function(a.value));
  result.sign_open = result.value == 0 && may_be_negative(a);
  return result.with_error(inherited_error(function, a));
}

Real approximated(RealFunction function, const Real& a, double ulps, double absolute_error) {
  Real result = a.giving(function(a.value)).with_error(inherited_error(function, a));
  // Twice over, since a compiler may use an identity such as exp(a) exp(b) = exp(a + b).
  result = result.with_error(2 * ulps * a.format().ulp * (result.span + result.error) + absolute_error);
  add_rounding(result);
  return result;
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
  if (is_doubtful(cell.mark)) return cell.mark;
  if (is_fragile(cell.bits, width)) return inexact_mark(Cause::Precision);
  return cell.bits == uint64_t{1} << (width - 1) ? kSignOpen : cell.mark & kSignOpen;
}

Cell relaxed_float(const Cell& cell) {
  // Rounding to half precision again changes nothing.
  if (is_undefined(cell.mark) || cause_of(cell.mark) == Cause::Relaxed) return cell;
  Real real(cell, 32, /*relaxed=*/true);
  settle(real);
  if (real.error == 0) return cell;
  Cell relaxed = real.cell(0);
  relaxed.bits = cell.bits;
  return relaxed;
}

}  // namespace morph::run::interpreter
