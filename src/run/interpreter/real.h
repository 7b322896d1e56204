#pragma once

#include <cmath>
#include <limits>

#include "run/interpreter/cell.h"

// Float arithmetic that also works out how far a conforming implementation's answer could be from ours.
namespace morph::run::interpreter {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

struct Real {
  double value = 0;
  // A compiler may regroup, distribute and fuse sums and products. Whichever way it does so, every partial result is a
  // multiple of 2^grain and no larger than span. If all such numbers are representable, nothing is ever rounded.
  double span = 0;
  int grain = 0;
  // How far another implementation's value may be from ours. 0 if it is exact.
  double error = 0;
  // 0 if it is defined.
  Mark undefined = 0;
  uint32_t width = 32;
  bool sign_open = false;

  Real() = default;
  // A number that no sum or product made, rounded to the width.
  Real(double number, uint32_t bits);
  Real(const Cell& cell, uint32_t bits);

  // `origin` is the instruction to blame if the value has just become undefined.
  Cell cell(uint32_t origin) const;
  Real like(double number) const { return {number, width}; }
  // Errors are first-order estimates, so decisions allow for twice as much.
  double low() const { return value - 2 * error; }
  double high() const { return value + 2 * error; }
  // The mark of a boolean or an integer that is computed from it.
  Mark verdict(bool is_certain) const { return undefined != 0 ? undefined : is_certain ? 0 : kInexact; }

  Real with_error(double extra) const;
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

// Infinities, NaNs and denormals, none of which an implementation has to preserve.
bool is_fragile(uint64_t bits, uint32_t width);
// The mark of a float's bits, when they are stored or reinterpreted.
Mark mark_of_bits(const Cell& cell, uint32_t width);
// The float, allowing for evaluation at half precision.
Cell relaxed_float(const Cell& cell);

}  // namespace morph::run::interpreter
