#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

// The inventor's own float arithmetic. It only has to keep operands inside their domains and decisions clear of
// rounding, so its errors are generous. The interpreter works out the bounds that results are judged by.
namespace morph::invent {

struct Bounded {
  // NaN if the arithmetic left the range that the inventor keeps to.
  double value = 0;
  // How far a device's value may be. 0 if it is exact.
  double slack = 0;
  // However a compiler regroups the sums and products behind it, each partial result is a multiple of `unit` and no
  // larger than `reach`.
  double reach = 0;
  double unit = 1;
  uint32_t width = 32;

  static Bounded of(double value, uint32_t width);
  Bounded like(double number) const { return of(number, width); }
  Bounded refused() const { return {NAN, 0, 0, 1, width}; }
  Bounded widened(double extra) const;

  bool is_refused() const { return std::isnan(value); }
  bool is_exact() const { return slack == 0; }
  // The sign of a zero is open, so its bits are too.
  bool has_certain_bits() const { return slack == 0 && value != 0; }
  // With a margin, so that the interpreter's own estimate lies inside.
  double low() const { return value - 4 * slack; }
  double high() const { return value + 4 * slack; }
};

Bounded operator-(Bounded a);
Bounded operator+(const Bounded& a, const Bounded& b);
Bounded operator-(const Bounded& a, const Bounded& b);
Bounded operator*(const Bounded& a, const Bounded& b);
Bounded operator/(const Bounded& a, const Bounded& b);

// -1, 0 or 1. Nothing if rounding could decide it.
std::optional<int> order_of(const Bounded& a, const Bounded& b);
Bounded lesser(const Bounded& a, const Bounded& b);
Bounded greater(const Bounded& a, const Bounded& b);
Bounded magnitude(const Bounded& a);
Bounded at_width(const Bounded& a, uint32_t width);

using Curve = double (*)(double);
// A function that is constant between its steps. It refuses an operand that rounding could move across one.
Bounded stepwise(Curve function, const Bounded& a);
// A smooth function, computed to within so many units in the last place of its result or of 1, whichever is larger.
Bounded smooth(Curve function, const Bounded& a, double ulps);
Bounded root_of(const Bounded& a);
Bounded rounded_down(const Bounded& a);
Bounded rounded_inwards(const Bounded& a);

// The nearest number towards zero that the width holds as a normal number or zero.
double representable(double value, uint32_t width);
// Of a representable number.
uint64_t encode_float(double value, uint32_t width);
// Refuses infinities, NaNs and denormals.
Bounded decode_float(uint64_t bits, uint32_t width);

}  // namespace morph::invent
