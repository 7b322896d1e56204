#include "invent/model/bounded.h"

#include <algorithm>
#include <bit>

namespace morph::invent {
namespace {

// Coarser than any number's, so that a zero never decides the unit of a sum.
constexpr double kUnitOfZero = 0x1p120;

struct Encoding {
  uint32_t fraction_bits;
  int bias;
  // 2 to the number of its digits.
  double steps;
  // Vulkan promises no more for 64 bits than for 32.
  double ulp;
  // Far enough inside the format's range that no regrouping overflows or underflows.
  double least;
  double most;
};

constexpr Encoding kHalf{10, 15, 0x1p11, 0x1p-10, 0x1p-14, 0x1p13};
constexpr Encoding kSingle{23, 127, 0x1p24, 0x1p-23, 0x1p-60, 0x1p66};
constexpr Encoding kDouble{52, 1023, 0x1p53, 0x1p-23, 0x1p-60, 0x1p66};

const Encoding& encoding_of(uint32_t width) { return width == 32 ? kSingle : width == 16 ? kHalf : kDouble; }

// The weight of its lowest set bit.
double lowest_digit(double value) {
  if (value == 0) return kUnitOfZero;
  const auto bits = std::bit_cast<uint64_t>(std::abs(value));
  const bool is_power_of_two = bits << (64 - kDouble.fraction_bits) == 0;
  return std::abs(value) - (is_power_of_two ? 0 : std::bit_cast<double>(bits & (bits - 1)));
}

Bounded rounded(Bounded number) {
  const Encoding& encoding = encoding_of(number.width);
  if (number.is_refused() || !(number.reach + number.slack <= encoding.most)) return number.refused();
  number.unit = number.reach == 0 ? kUnitOfZero : std::min(number.unit, kUnitOfZero);
  const bool fits = number.reach < number.unit * encoding.steps && number.unit >= encoding.least;
  if (number.slack != 0 || !fits) number.slack += number.reach * encoding.ulp + encoding.least;
  return number;
}

Bounded either(const Bounded& a, const Bounded& b, bool takes_first) {
  if (a.is_refused() || b.is_refused()) return a.refused();
  Bounded chosen = takes_first ? a : b;
  if (!order_of(a, b)) chosen.slack = std::max(a.slack, b.slack);
  return chosen;
}

}  // namespace

Bounded Bounded::of(double value, uint32_t width) {
  return rounded({value, 0, std::abs(value), lowest_digit(value), width});
}

Bounded Bounded::widened(double extra) const { return rounded({value, slack + extra, reach, unit, width}); }

Bounded operator-(Bounded a) {
  a.value = -a.value;
  return a;
}

Bounded operator+(const Bounded& a, const Bounded& b) {
  return rounded({a.value + b.value, a.slack + b.slack, a.reach + b.reach, std::min(a.unit, b.unit), a.width});
}

Bounded operator-(const Bounded& a, const Bounded& b) { return a + -b; }

Bounded operator*(const Bounded& a, const Bounded& b) {
  Bounded product{a.value * b.value, a.reach * b.slack + b.reach * a.slack + a.slack * b.slack, a.reach * b.reach,
                  a.unit * b.unit, a.width};
  if (!a.is_exact() || !b.is_exact()) product.slack += encoding_of(a.width).least;
  return rounded(product);
}

Bounded operator/(const Bounded& a, const Bounded& b) {
  const double least = std::abs(b.value) - 8 * b.slack;
  if (!(least > 0)) return a.refused();
  const Encoding& encoding = encoding_of(a.width);
  const double reach = a.reach / least;
  const double slack = (a.slack + reach * b.slack) / least + 3 * encoding.ulp * reach + encoding.least;
  return rounded({a.value / b.value, slack, reach, 0, a.width});
}

std::optional<int> order_of(const Bounded& a, const Bounded& b) {
  if (a.high() < b.low()) return -1;
  if (a.low() > b.high()) return 1;
  return a.is_exact() && b.is_exact() && a.value == b.value ? std::optional(0) : std::nullopt;
}

Bounded lesser(const Bounded& a, const Bounded& b) { return either(a, b, a.value <= b.value); }

Bounded greater(const Bounded& a, const Bounded& b) { return either(a, b, a.value >= b.value); }

Bounded magnitude(const Bounded& a) { return a.value < 0 ? -a : a; }

Bounded at_width(const Bounded& a, uint32_t width) { return rounded({a.value, a.slack, a.reach, a.unit, width}); }

Bounded stepwise(Curve function, const Bounded& a) {
  const double result = function(a.value);
  const bool is_certain = a.is_exact() || (function(a.low()) == result && function(a.high()) == result);
  return is_certain && !a.is_refused() ? a.like(result) : a.refused();
}

Bounded smooth(Curve function, const Bounded& a, double ulps) {
  const double result = function(a.value);
  double slack = ulps * encoding_of(a.width).ulp * std::max(std::abs(result), 1.0);
  if (!a.is_exact()) slack += (std::abs(function(a.low()) - result) + std::abs(function(a.high()) - result)) / 4;
  return rounded({result, slack, std::abs(result), 0, a.width});
}

Bounded root_of(const Bounded& a) {
  return a.low() > 0 ? smooth([](double x) { return std::sqrt(x); }, a, 6) : a.refused();
}

Bounded rounded_down(const Bounded& a) {
  return stepwise([](double x) { return std::floor(x); }, a);
}

Bounded rounded_inwards(const Bounded& a) {
  return stepwise([](double x) { return std::trunc(x); }, a);
}

double representable(double value, uint32_t width) {
  const Encoding& encoding = encoding_of(width);
  if (std::abs(value) < encoding.least) return 0;
  const uint32_t dropped = kDouble.fraction_bits - encoding.fraction_bits;
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) >> dropped << dropped);
}

uint64_t encode_float(double value, uint32_t width) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint64_t sign = bits >> 63 << (width - 1);
  if (value == 0) return sign;
  const Encoding& encoding = encoding_of(width);
  const uint64_t rebased = (bits << 1 >> 1) - (static_cast<uint64_t>(kDouble.bias - encoding.bias) << 52);
  return sign | rebased >> (kDouble.fraction_bits - encoding.fraction_bits);
}

Bounded decode_float(uint64_t bits, uint32_t width) {
  const Encoding& encoding = encoding_of(width);
  const uint64_t leading = uint64_t{1} << encoding.fraction_bits;
  const uint64_t unsigned_bits = bits << (65 - width) >> (65 - width);
  const auto exponent = static_cast<int>(unsigned_bits / leading);
  const Bounded zero = Bounded::of(0, width);
  if (unsigned_bits == 0) return zero;
  if (exponent == 0 || exponent > 2 * encoding.bias) return zero.refused();
  const double size = std::ldexp(static_cast<double>(unsigned_bits % leading + leading),
                                 exponent - encoding.bias - static_cast<int>(encoding.fraction_bits));
  return size < encoding.least ? zero.refused() : zero.like((bits >> (width - 1) & 1) != 0 ? -size : size);
}

}  // namespace morph::invent
