#include <numbers>

#include "invent/operations/operation.h"

namespace morph::invent {
namespace {

using Real = const Bounded&;

// Bit 0 is the answer for "less", bit 1 for "equal" and bit 2 for "greater".
template <int kAnswers>
Rule float_comparison() {
  return on_floats([](Real a, Real b) {
    const auto order = order_of(a, b);
    return order ? std::optional(kAnswers >> (*order + 1) & 1) : std::nullopt;
  });
}

// Sines, cosines and their inverses are good to about eleven bits, or seven for half floats.
Bounded angular(Curve function, Real a, double scale = 1) {
  return smooth(function, a, scale * (a.width == 16 ? 8 : 4096));
}

Bounded power_of_two(Real a) {
  return smooth([](double x) { return std::exp2(x); }, a, 4 + 2 * std::abs(a.value));
}

Bounded binary_logarithm(Real a) {
  return smooth([](double x) { return std::log2(x); }, a, 8);
}

Bounded clamped_between(Real x, Real low, Real high) {
  return order_of(low, high).value_or(1) <= 0 ? lesser(greater(x, low), high) : x.refused();
}

Bounded blend(Real x, Real y, Real a) {
  const Bounded weighted = x * (a.like(1) - a) + y * a;
  const Bounded stepped = x + (y - x) * a;
  return {weighted.value + 0 * stepped.value, weighted.slack + stepped.slack, std::max(weighted.reach, stepped.reach),
          std::min(weighted.unit, stepped.unit), x.width};
}

Bounded hermite(Real low, Real high, Real x) {
  const Bounded t = clamped_between((x - low) / (high - low), x.like(0), x.like(1)).widened(0x1p-22);
  return t * t * (x.like(3) - x.like(2) * t);
}

Bounded angle_of(Real y, Real x) {
  const double radius = std::hypot(x.value, y.value);
  const double angle = std::atan2(y.value, x.value);
  return angular([](double same) { return same; }, y.like(angle)).widened(2 * (x.slack + y.slack) / radius);
}

// Round may take a half either way.
Bounded nearest(Real a) {
  return stepwise([](double x) { return std::floor(x + 0.5); }, a.widened(0x1p-20));
}

template <bool kIsSigned>
bool to_integer(const Evaluation& evaluation) {
  const double limit = std::ldexp(1.0, static_cast<int>(evaluation.result->element().width) - (kIsSigned ? 1 : 0));
  for (uint32_t lane = 0; lane < evaluation.result->size(); ++lane) {
    const Bounded whole = rounded_inwards(evaluation.in[0][lane].real);
    if (!whole.is_exact() || !(whole.value >= -limit && whole.value < limit)) return false;
    const auto size = static_cast<uint64_t>(std::abs(whole.value));
    set_scalar(evaluation, lane, whole.value < 0 ? 0 - size : size);
  }
  return true;
}

Bounded from_integer(double value) { return Bounded::of(value, 64); }

bool scale_by_exponent(const Evaluation& evaluation) {
  for (uint32_t lane = 0; lane < evaluation.result->size(); ++lane) {
    Real x = evaluation.in[0][lane].real;
    const double scale = std::ldexp(1.0, static_cast<int>(integer_lane(evaluation, 1, lane).s));
    if (!set_scalar(evaluation, lane, x * x.like(scale))) return false;
  }
  return true;
}

bool split_at_point(const Evaluation& evaluation) {
  const uint32_t lanes = evaluation.types[0]->size();
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    Real x = evaluation.in[0][lane].real;
    const Bounded whole = rounded_inwards(x);
    if (!set_scalar(evaluation, lane, x - whole) || !set_scalar(evaluation, lanes + lane, whole)) return false;
  }
  return true;
}

bool split_off_exponent(const Evaluation& evaluation) {
  const uint32_t lanes = evaluation.types[0]->size();
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    Real x = evaluation.in[0][lane].real;
    if (!x.is_exact()) return false;
    int exponent = 0;
    set_scalar(evaluation, lane, x.like(std::frexp(x.value, &exponent)));
    set_scalar(evaluation, lanes + lane, exponent);
  }
  return true;
}

}  // namespace

std::vector<Operation> float_operations() {
  using namespace spv;
  using enum Slot::Width;
  using enum Operation::Trait;
  using R = Real;
  constexpr double kDegree = std::numbers::pi / 180;
  constexpr Slot kF = kFloat;
  // GLSL.std.450 has no trigonometry or exponentials for 64 bits.
  constexpr Slot kShort = kFloat.of(MainUpTo32);
  constexpr Slot kDivisor = kF.in(Range::floats(-4096, 4096, 0.0625));
  constexpr Slot kModest = kF.in(Range::floats(-64, 64));
  constexpr Range kPositive = Range::floats(0.0625, 4096);
  constexpr Slot kAngle = kShort.in(Range::floats(-3.125, 3.125));
  constexpr Slot kSine = kShort.in(Range::floats(-0.875, 0.875));
  constexpr Slot kExponent = kShort.in(Range::floats(-4, 4));
  constexpr Slot kLowEdge = kF.in(Range::floats(-8, 0.25));
  constexpr Slot kHighEdge = kF.in(Range::floats(0.5, 8));
  constexpr Slot kWord = kInt.of(Only32);
  const Rule clamp = on_floats([](R x, R low, R high) { return clamped_between(x, low, high); });
  const Rule minimum = on_floats([](R a, R b) { return lesser(a, b); });
  const Rule maximum = on_floats([](R a, R b) { return greater(a, b); });
  const Rule from_signed = on_integers([](Integer a) { return from_integer(static_cast<double>(a.s)); });
  const Rule from_unsigned = on_integers([](Integer a) { return from_integer(static_cast<double>(a.u)); });
  const Rule is_special = on_floats([](R) { return false; });
  // clang-format off
  return {
      {OpFAdd, 70, kF, {kF, kF}, on_floats([](R a, R b) { return a + b; })},
      {OpFSub, 60, kF, {kF, kF}, on_floats([](R a, R b) { return a - b; })},
      {OpFMul, 70, kF, {kF, kF}, on_floats([](R a, R b) { return a * b; })},
      {OpFDiv, 45, kF, {kF, kDivisor}, on_floats([](R a, R b) { return a / b; })},
      {OpFNegate, 25, kF, {kF}, on_floats([](R a) { return -a; })},
      {OpFRem, 12, kF, {kModest, kDivisor}, on_floats([](R a, R b) { return a - b * rounded_inwards(a / b); }), Partial},
      {OpFMod, 12, kF, {kModest, kDivisor}, on_floats([](R a, R b) { return a - b * rounded_down(a / b); }), Partial},
      {GLSLstd450Fma, 18, kF, {kF, kF, kF}, on_floats([](R a, R b, R c) { return a * b + c; })},
      {GLSLstd450FAbs, 12, kF, {kF}, on_floats([](R a) { return magnitude(a); })},
      {GLSLstd450FSign, 6, kF, {kF},
       on_floats([](R a) { return stepwise([](double x) { return x == 0 ? 0 : std::copysign(1.0, x); }, a); }), Partial},
      {GLSLstd450FMin, 14, kF, {kF, kF}, minimum, Compares},
      {GLSLstd450FMax, 24, kF, {kF, kF}, maximum, Compares},
      {GLSLstd450NMin, 4, kF, {kF, kF}, minimum, Compares},
      {GLSLstd450NMax, 6, kF, {kF, kF}, maximum, Compares},
      {GLSLstd450FClamp, 18, kF, {kF, kLowEdge, kHighEdge}, clamp},
      {GLSLstd450NClamp, 3, kF, {kF, kLowEdge, kHighEdge}, clamp},
      {GLSLstd450FMix, 18, kF, {kF, kF, kF}, on_floats([](R x, R y, R a) { return blend(x, y, a); })},
      {GLSLstd450Step, 7, kF, {kF, kF}, on_floats([](R edge, R x) {
         const auto order = order_of(x, edge);
         return order ? x.like(*order < 0 ? 0 : 1) : x.refused();
       }), Partial | Compares},
      {GLSLstd450SmoothStep, 7, kF, {kLowEdge, kHighEdge, kF}, on_floats([](R low, R high, R x) { return hermite(low, high, x); })},

      {GLSLstd450Floor, 12, kF, {kF}, on_floats([](R a) { return rounded_down(a); }), Partial},
      {GLSLstd450Ceil, 9, kF, {kF}, on_floats([](R a) { return -rounded_down(-a); }), Partial},
      {GLSLstd450Trunc, 4, kF, {kF}, on_floats([](R a) { return rounded_inwards(a); }), Partial},
      {GLSLstd450Round, 5, kF, {kF}, on_floats([](R a) { return nearest(a); }), Partial},
      {GLSLstd450RoundEven, 4, kF, {kF},
       on_floats([](R a) { return stepwise([](double x) { return x - std::remainder(x, 1.0); }, a); }), Partial},
      {GLSLstd450Fract, 14, kF, {kF}, on_floats([](R a) { return a - rounded_down(a); }), Partial},
      {GLSLstd450ModfStruct, 2, kF, {kF}, split_at_point, Partial, kF},
      {GLSLstd450Modf, 2, kF, {kF}, split_at_point, Partial | ThroughPointer, kF},
      {GLSLstd450FrexpStruct, 2, kF, {kF}, split_off_exponent, Partial, kWord},
      {GLSLstd450Frexp, 2, kF, {kF}, split_off_exponent, Partial | ThroughPointer, kWord},
      {GLSLstd450Ldexp, 4, kF, {kF, kWord.in(Range::integers(-6, 6))}, scale_by_exponent},

      {GLSLstd450Sqrt, 20, kF, {kF.in(kPositive)}, on_floats([](R a) { return root_of(a); })},
      {GLSLstd450InverseSqrt, 7, kF, {kF.in(kPositive)}, on_floats([](R a) { return a.like(1) / root_of(a); })},
      {GLSLstd450Exp2, 7, kShort, {kExponent}, on_floats([](R a) { return power_of_two(a); })},
      {GLSLstd450Exp, 7, kShort, {kExponent}, on_floats([](R a) { return power_of_two(a * a.like(std::numbers::log2e)); })},
      {GLSLstd450Log2, 7, kShort, {kShort.in(kPositive)}, on_floats([](R a) { return binary_logarithm(a); })},
      {GLSLstd450Log, 4, kShort, {kShort.in(kPositive)},
       on_floats([](R a) { return smooth([](double x) { return std::log(x); }, a, 8); })},
      {GLSLstd450Pow, 26, kShort, {kShort.in(Range::floats(0.0625, 32)), kExponent},
       on_floats([](R a, R b) { return power_of_two(b * binary_logarithm(a)); })},
      {GLSLstd450Radians, 2, kShort, {kShort}, on_floats([](R a) { return a * a.like(kDegree); })},
      {GLSLstd450Degrees, 2, kShort, {kShort}, on_floats([](R a) { return a * a.like(1 / kDegree); })},
      {GLSLstd450Sin, 12, kShort, {kAngle}, on_floats([](R a) { return angular([](double x) { return std::sin(x); }, a); })},
      {GLSLstd450Cos, 12, kShort, {kAngle}, on_floats([](R a) { return angular([](double x) { return std::cos(x); }, a); })},
      {GLSLstd450Tan, 2, kShort, {kSine}, on_floats([](R a) { return angular([](double x) { return std::tan(x); }, a, 4); })},
      {GLSLstd450Asin, 2, kShort, {kSine}, on_floats([](R a) { return angular([](double x) { return std::asin(x); }, a, 2); })},
      {GLSLstd450Acos, 2, kShort, {kSine}, on_floats([](R a) { return angular([](double x) { return std::acos(x); }, a, 2); })},
      {GLSLstd450Atan, 2, kShort, {kShort}, on_floats([](R a) { return angular([](double x) { return std::atan(x); }, a); })},
      {GLSLstd450Atan2, 3, kShort, {kDivisor.of(MainUpTo32), kDivisor.of(MainUpTo32)}, on_floats([](R y, R x) { return angle_of(y, x); })},
      {GLSLstd450Sinh, 2, kShort, {kExponent}, on_floats([](R a) { return smooth([](double x) { return std::sinh(x); }, a, 32); })},
      {GLSLstd450Cosh, 2, kShort, {kExponent}, on_floats([](R a) { return smooth([](double x) { return std::cosh(x); }, a, 32); })},
      {GLSLstd450Tanh, 2, kShort, {kExponent}, on_floats([](R a) { return smooth([](double x) { return std::tanh(x); }, a, 48); })},
      {GLSLstd450Asinh, 2, kShort, {kShort.in(Range::floats(-1, 8))},
       on_floats([](R a) { return smooth([](double x) { return std::asinh(x); }, a, 48); })},
      {GLSLstd450Acosh, 2, kShort, {kShort.in(Range::floats(1.25, 8))},
       on_floats([](R a) { return smooth([](double x) { return std::acosh(x); }, a, 48); })},
      {GLSLstd450Atanh, 2, kShort, {kSine}, on_floats([](R a) { return smooth([](double x) { return std::atanh(x); }, a, 48); })},

      {OpConvertSToF, 20, kF, {kAsSigned.in(Range::integers(-100, 100))}, from_signed},
      {OpConvertSToF, 10, kF, {kAsSigned}, from_signed},
      {OpConvertUToF, 18, kF, {kAsUnsigned.in(Range::integers(0, 200))}, from_unsigned},
      {OpConvertUToF, 10, kF, {kAsUnsigned}, from_unsigned},
      {OpConvertFToS, 16, kAsSigned, {kF}, to_integer<true>, Partial},
      {OpConvertFToU, 14, kUint, {kF.in(Range::floats(0, 0x1p64))}, to_integer<false>, Partial},
      {OpFConvert, 20, kF, {kF.of(OtherThanMain)}, on_floats([](R a) { return a; })},
      {OpQuantizeToF16, 3, kF.of(Only32), {kF.of(Only32)}, on_floats([](R a) { return at_width(a, 16); })},

      {OpFOrdEqual, 8, kBool, {kF, kF}, float_comparison<2>(), Compares},
      {OpFUnordEqual, 2, kBool, {kF, kF}, float_comparison<2>(), Compares},
      {OpFOrdNotEqual, 4, kBool, {kF, kF}, float_comparison<5>(), Compares},
      {OpFUnordNotEqual, 7, kBool, {kF, kF}, float_comparison<5>(), Compares},
      {OpFOrdLessThan, 22, kBool, {kF, kF}, float_comparison<1>(), Compares},
      {OpFUnordLessThan, 5, kBool, {kF, kF}, float_comparison<1>(), Compares},
      {OpFOrdGreaterThan, 20, kBool, {kF, kF}, float_comparison<4>(), Compares},
      {OpFUnordGreaterThan, 2, kBool, {kF, kF}, float_comparison<4>(), Compares},
      {OpFOrdLessThanEqual, 9, kBool, {kF, kF}, float_comparison<3>(), Compares},
      {OpFUnordLessThanEqual, 2, kBool, {kF, kF}, float_comparison<3>(), Compares},
      {OpFOrdGreaterThanEqual, 14, kBool, {kF, kF}, float_comparison<6>(), Compares},
      {OpFUnordGreaterThanEqual, 2, kBool, {kF, kF}, float_comparison<6>(), Compares},
      {OpIsNan, 1, kBool, {kF}, is_special},
      {OpIsInf, 1, kBool, {kF}, is_special},
  };
  // clang-format on
}

}  // namespace morph::invent
