#pragma once

#include <cmath>
#include <limits>

#include "run/interpreter/cell.h"

// Float arithmetic that also works out how far a conforming implementation's answer could be from ours.
namespace morph::run::interpreter {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

struct FloatFormat {
  int digits;
  int largest_exponent;
  double smallest_normal;
  // Relative. Vulkan promises no more precision for 64 bits than for 32.
  double ulp;
  double largest;
};

constexpr FloatFormat float_format(uint32_t width) {
  if (width == 32) return {24, 127, 0x1p-126, 0x1p-23, std::numeric_limits<float>::max()};
  if (width == 16) return {11, 15, 0x1p-14, 0x1p-10, 65504};
  return {53, 1023, 0x1p-1022, 0x1p-23, std::numeric_limits<double>::max()};
}

struct Real {
  double value = 0;
  // A compiler may regroup, distribute and fuse sums and products. Whichever way it does so, every partial result is a
  // multiple of 2^grain and no larger than span. If all such numbers are representable, nothing is ever rounded.
  double span = 0;
  // How far another implementation's value may be from ours. 0 if it is exact.
  double error = 0;
  int grain = 0;
  // How many numbers it is the sum of. Regrouped, each of them may be rounded at the size of the whole.
  uint32_t terms = 1;
  // 0 if it is defined.
  Mark undefined = 0;
  uint8_t width = 32;
  // Whether arithmetic on it may be done at half precision.
  bool is_relaxed = false;
  bool sign_open = false;
  // What to blame if the error has no bound.
  Cause doubt = Cause::Precision;

  Real() = default;
  // A number that no sum or product made, rounded to the width.
  Real(double number, uint32_t bits, bool relaxed = false);
  Real(const Cell& cell, uint32_t bits, bool relaxed = false);

  // `origin` is the instruction to blame if the value has just become undefined.
  Cell cell(uint32_t origin) const;
  Real like(double number) const { return {number, width, is_relaxed}; }
  // A number that is computed from it. The caller adds the error that it inherits.
  Real giving(double number) const { return like(number).involving(*this); }
  FloatFormat format() const;
  bool has_half_precision() const { return width == 16 || is_relaxed; }
  double low() const { return value - error; }
  double high() const { return value + error; }
  // The mark of a boolean or an integer that is computed from it.
  Mark verdict(bool is_certain) const;

  Real with_error(double extra) const;
  // Takes on what makes the other undefined or open, but not its error.
  Real involving(const Real& other) const;
  Real undefined_if(bool condition, Cause cause = Cause::Domain) const;
  Real depending_on(Mark mark) const;
};

Real operator-(Real a);
Real operator+(const Real& a, const Real& b);
Real operator*(const Real& a, const Real& b);
Real operator/(const Real& a, const Real& b);
inline Real operator-(const Real& a, const Real& b) { return a + -b; }

// The mark of any comparison of the two.
Mark comparison_mark(const Real& a, const Real& b);
// The first, with bounds that take in the second.
Real either(const Real& chosen, const Real& other);
// The first, where a decision with this mark has chosen it.
Real decided(const Real& chosen, const Real& other, Mark decision);
Real minimum(const Real& a, const Real& b);
Real maximum(const Real& a, const Real& b);
Real absolute(const Real& a);
Real converted(const Real& a, uint32_t width);

using RealFunction = double (*)(double);
// A monotonic function whose results are whole numbers.
Real stepped(RealFunction function, const Real& a);
// A monotonic function that Vulkan computes to within so many units in the last place, plus an absolute error.
Real approximated(RealFunction function, const Real& a, double ulps, double absolute_error = 0);
Real floor_of(const Real& a);
Real trunc_of(const Real& a);

double rounded_to(uint32_t width, double value);
// Infinities, NaNs and denormals, none of which an implementation has to preserve unless it is asked to.
bool is_fragile(uint64_t bits, uint32_t width);
// The mark of a float's bits, when they are stored or reinterpreted.
Mark mark_of_bits(const Cell& cell, uint32_t width);
// The float, allowing for evaluation at half precision.
Cell relaxed_float(const Cell& cell);

}  // namespace morph::run::interpreter
