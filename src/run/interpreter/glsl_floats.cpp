#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <numbers>

#include "ir/constants.h"
#include "run/interpreter/float_ops.h"

// The GLSL.std.450 functions that work lane by lane. Their errors are those of Vulkan's table of precisions.
namespace morph::run::interpreter {
namespace {

// The true value, as far out as the formula whose precision it inherits.
Real inheriting(double value, const Real& formula) {
  return formula.giving(value).with_error(formula.error + std::abs(formula.value - value));
}

Real exponential(RealFunction function, const Real& a) {
  return approximated(function, a, (a.has_half_precision() ? 1 : 3) + 2 * std::abs(a.value));
}

Real logarithm(RealFunction function, const Real& a) {
  return approximated(function, a, 3, a.has_half_precision() ? 0x1p-7 : 0x1p-21).undefined_if(a.value <= 0);
}

Real exp_of(const Real& a) {
  return exponential([](double x) { return std::exp(x); }, a);
}

Real exp2_of(const Real& a) {
  return exponential([](double x) { return std::exp2(x); }, a);
}

Real log_of(const Real& a) {
  return logarithm([](double x) { return std::log(x); }, a);
}

Real log2_of(const Real& a) {
  return logarithm([](double x) { return std::log2(x); }, a);
}

Real power(const Real& base, const Real& exponent) {
  const Real result = base.giving(std::pow(base.value, exponent.value)).involving(exponent);
  if (base.value > 0) return inheriting(result.value, exp2_of(exponent * log2_of(base)));
  // The formula has no logarithm for a zero, and devices take that of the least normal number or less.
  const double least = base.format().smallest_normal;
  const bool is_zero = base.error == 0 && exponent.low() > 0;
  return result.with_error(is_zero ? 2 * std::pow(least, exponent.low()) + least : kUnbounded)
      .undefined_if(base.value < 0 || (base.value == 0 && exponent.value <= 0));
}

double ulps_of_arc(const Real& a) { return a.has_half_precision() ? 5 : 4096; }

Real arc_tangent(const Real& y, const Real& x) {
  const double turn = std::hypot(x.error, y.error) / std::hypot(x.value, y.value);
  // The result jumps where y changes sign behind the origin.
  const bool may_jump = !(turn < 0.5) || (x.low() < 0 && y.low() <= 0 && y.high() >= 0);
  const Real angle = y.giving(std::atan2(y.value, x.value)).involving(x);
  return approximated([](double same) { return same; }, angle.with_error(may_jump ? kUnbounded : std::asin(turn)),
                      ulps_of_arc(y))
      .undefined_if(x.value == 0 && y.value == 0);
}

Real arc_sine(const Real& a, bool is_cosine) {
  const Real other = square_root(a.like(1) - a * a);
  const Real formula = is_cosine ? arc_tangent(other, a) : arc_tangent(a, other);
  const Real result = a.giving(is_cosine ? std::acos(a.value) : std::asin(a.value));
  return result.with_error(inheriting(result.value, formula).error).undefined_if(std::abs(a.value) > 1);
}

Real hyperbolic(const Real& a, double sign) { return (exp_of(a) + exp_of(-a) * a.like(sign)) * a.like(0.5); }

// The formulas lose their domain to rounding where the functions do not.
Real area_of(const Real& a, double value, const Real& argument) {
  return a.giving(value).with_error(inheriting(value, log_of(argument)).error);
}

// The variant is the function.
const Op* trigonometry(const Op& op, Invocation& self) {
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Real a = real_at(op, self.cells[op.a + lane]);
    const auto wave = [&](double value) {
      const Real result = a.giving(value).with_error(a.error + (a.has_half_precision() ? 0x1p-7 : 0x1p-11));
      if (std::abs(a.value) + a.error <= std::numbers::pi) return result;
      return on_our_device(result.with_error(4 * a.span * a.format().ulp), self.machine);
    };
    Real result = wave(op.variant == GLSLstd450Cos ? std::cos(a.value) : std::sin(a.value));
    if (op.variant == GLSLstd450Tan) result = inheriting(std::tan(a.value), result / wave(std::cos(a.value)));
    self.cells[op.result + lane] = result.cell(op.origin);
  }
  return &op + 1;
}

Real round_even(const Real& a) {
  return stepped([](double x) { return std::nearbyint(x); }, a);
}

// Round may take a half either way.
Real round_any(const Real& a) {
  const bool may_be_half = std::floor(a.high() - 0.5) >= a.low() - 0.5;
  Real result = round_even(a);
  if (may_be_half) result.error = std::max(result.error, 1.0);
  return result;
}

Real sign_of(const Real& a) {
  return stepped([](double x) { return x > 0   ? 1.0
                                       : x < 0 ? -1.0
                                               : 0.0; }, a)
      .with_error(a.error == kUnbounded ? kUnbounded : 0);
}

Real clamped(const Real& x, const Real& low, const Real& high) {
  return minimum(maximum(x, low), high)
      .with_error(low.high() > high.low() ? kUnbounded : 0)
      .undefined_if(low.value > high.value);
}

// Implementations also compute x + (y - x) * a.
Real mixed(const Real& x, const Real& y, const Real& a) {
  Real result = x * (a.like(1) - a) + y * a;
  result.error = std::max(result.error, (x + (y - x) * a).error);
  return result;
}

Real step_at(const Real& edge, const Real& x) {
  const bool is_below = x.value < edge.value;
  return decided(x.like(is_below ? 0 : 1), x.like(is_below ? 1 : 0), comparison_mark(edge, x));
}

Real smooth_step(const Real& low, const Real& high, const Real& x) {
  const Real t = clamped((x - low) / (high - low), x.like(0), x.like(1));
  return (t * t * (x.like(3) - x.like(2) * t)).undefined_if(low.value >= high.value);
}

// The variant is the exponent's width.
const Op* load_exponent(const Op& op, Invocation& self) {
  constexpr int64_t kBeyondAnyRange = 5000;
  const int64_t largest = op.width == 16 ? 16 : op.width == 32 ? 128 : 1024;
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Real x = real_at(op, self.cells[op.a + lane]);
    const Cell& power_cell = self.cells[op.b + lane];
    const int64_t exponent = std::clamp(sign_extend(power_cell.bits, op.variant), -kBeyondAnyRange, kBeyondAnyRange);
    const Real scale = x.like(std::ldexp(1.0, static_cast<int>(exponent)));
    const bool is_plain = scale.error == 0 && scale.value != 0;
    const Real result =
        is_plain ? x * scale : x.giving(std::ldexp(x.value, static_cast<int>(exponent))).with_error(kUnbounded);
    self.cells[op.result + lane] =
        result.depending_on(power_cell.mark).undefined_if(exponent > largest).cell(op.origin);
  }
  return &op + 1;
}

// These two put their second result in b.
const Op* split_whole(const Op& op, Invocation& self) {
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Real x(self.cells[op.a + lane], op.operand_width);
    self.cells[op.result + lane] = (x - trunc_of(x)).cell(op.origin);
    self.cells[op.b + lane] = trunc_of(x).cell(op.origin);
  }
  return &op + 1;
}

const Op* split_exponent(const Op& op, Invocation& self) {
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    const Real x(self.cells[op.a + lane], op.operand_width);
    int exponent = 0;
    const double significand = std::isfinite(x.value) ? std::frexp(x.value, &exponent) : x.value;
    const Mark mark = x.verdict(x.error == 0);
    self.cells[op.result + lane] = (x.value == 0 ? x : x.like(significand)).depending_on(mark).cell(op.origin);
    self.cells[op.b + lane] = {static_cast<uint64_t>(exponent) & width_mask(op.variant), 0, mark};
  }
  return &op + 1;
}

// The second result goes through a pointer, or else into the second member of a struct.
bool decode_split(Decoder& decoder, Handler handler) {
  const Source& source = decoder.source;
  const Id pointer = source[1];
  const uint32_t lanes = decoder.cell_count(decoder.type_of(source[0]));
  const uint32_t second = pointer != 0 ? decoder.allocate(lanes) : source.result + lanes;
  const Id second_type = decoder.module.def(pointer != 0 ? decoder.type_of(pointer) : source.type)[1];
  Op& op = decoder.emit(handler, 1);
  op.count = lanes;
  op.b = second;
  op.variant = decoder.shape(second_type).width;
  if (pointer != 0) emit_store(decoder, pointer, second);
  return true;
}

const Op* interpolate_again(const Op& op, Invocation& self) {
  for (Cell& cell : std::span(self.cells + op.result, op.count)) {
    const Real value(cell, op.width);
    cell = value.with_error(value.span * 0x1p-12 + value.format().smallest_normal).cell(op.origin);
  }
  return &op + 1;
}

bool decode_trigonometry(Decoder& decoder) {
  using R = const Real&;
  constexpr double kDegree = std::numbers::pi / 180;
  // clang-format off
  switch (decoder.source.opcode) {
    case GLSLstd450Radians: return emit_float(decoder, [](R a) { return a * a.like(kDegree).with_error(kDegree * a.format().ulp); });
    case GLSLstd450Degrees: return emit_float(decoder, [](R a) { return a * a.like(1 / kDegree).with_error(a.format().ulp / kDegree); });
    case GLSLstd450Sin:
    case GLSLstd450Cos:
    case GLSLstd450Tan:
      decoder.emit(trigonometry, 1).variant = static_cast<uint16_t>(decoder.source.opcode);
      return true;
    case GLSLstd450Asin: return emit_float(decoder, [](R a) { return arc_sine(a, false); });
    case GLSLstd450Acos: return emit_float(decoder, [](R a) { return arc_sine(a, true); });
    case GLSLstd450Atan:
      return emit_float(decoder, [](R a) { return approximated([](double x) { return std::atan(x); }, a, ulps_of_arc(a)); });
    case GLSLstd450Atan2: return emit_float(decoder, [](R y, R x) { return arc_tangent(y, x); });
    case GLSLstd450Sinh: return emit_float(decoder, [](R a) { return inheriting(std::sinh(a.value), hyperbolic(a, -1)); });
    case GLSLstd450Cosh: return emit_float(decoder, [](R a) { return inheriting(std::cosh(a.value), hyperbolic(a, 1)); });
    case GLSLstd450Tanh:
      return emit_float(decoder, [](R a) { return inheriting(std::tanh(a.value), hyperbolic(a, -1) / hyperbolic(a, 1)); });
    case GLSLstd450Asinh:
      return emit_float(decoder, [](R a) { return area_of(a, std::asinh(a.value), a + square_root(a * a + a.like(1))); });
    case GLSLstd450Acosh:
      return emit_float(decoder, [](R a) {
        return area_of(a, std::acosh(a.value), a + square_root(a * a - a.like(1))).undefined_if(a.value < 1);
      });
    case GLSLstd450Atanh:
      return emit_float(decoder, [](R a) {
        const Real twice = area_of(a, 2 * std::atanh(a.value), (a.like(1) + a) / (a.like(1) - a));
        return (twice * a.like(0.5)).undefined_if(std::abs(a.value) >= 1);
      });
    default: return false;
  }
  // clang-format on
}

}  // namespace

Real square_root(const Real& a) {
  return approximated([](double x) { return std::sqrt(x); }, a, 5).undefined_if(a.value < 0);
}

Real on_our_device(const Real& estimate, Machine& machine) {
  return estimate.depending_on(inexact_unless(machine.consult_device().is_interpreter, Cause::Device));
}

bool decode_glsl_float(Decoder& decoder) {
  using R = const Real&;
  // clang-format off
  switch (decoder.source.opcode) {
    case GLSLstd450Round: return emit_float(decoder, [](R a) { return round_any(a); });
    case GLSLstd450RoundEven: return emit_float(decoder, [](R a) { return round_even(a); });
    case GLSLstd450Trunc: return emit_float(decoder, [](R a) { return trunc_of(a); });
    case GLSLstd450Floor: return emit_float(decoder, [](R a) { return floor_of(a); });
    case GLSLstd450Ceil:
      return emit_float(decoder, [](R a) { return stepped([](double x) { return std::ceil(x); }, a); });
    case GLSLstd450Fract: return emit_float(decoder, [](R a) { return a - floor_of(a); });
    case GLSLstd450FAbs: return emit_float(decoder, [](R a) { return absolute(a); });
    case GLSLstd450FSign: return emit_float(decoder, [](R a) { return sign_of(a); });
    case GLSLstd450FMin:
    case GLSLstd450NMin: return emit_float(decoder, [](R a, R b) { return minimum(a, b); });
    case GLSLstd450FMax:
    case GLSLstd450NMax: return emit_float(decoder, [](R a, R b) { return maximum(a, b); });
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return emit_float(decoder, [](R x, R low, R high) { return clamped(x, low, high); });
    case GLSLstd450FMix: return emit_float(decoder, [](R x, R y, R a) { return mixed(x, y, a); });
    case GLSLstd450Step: return emit_float(decoder, [](R edge, R x) { return step_at(edge, x); });
    case GLSLstd450SmoothStep: return emit_float(decoder, [](R low, R high, R x) { return smooth_step(low, high, x); });
    case GLSLstd450Fma: return emit_float(decoder, [](R a, R b, R c) { return a * b + c; });
    case GLSLstd450Pow: return emit_float(decoder, [](R a, R b) { return power(a, b); });
    case GLSLstd450Exp: return emit_float(decoder, [](R a) { return exp_of(a); });
    case GLSLstd450Log: return emit_float(decoder, [](R a) { return log_of(a); });
    case GLSLstd450Exp2: return emit_float(decoder, [](R a) { return exp2_of(a); });
    case GLSLstd450Log2: return emit_float(decoder, [](R a) { return log2_of(a); });
    case GLSLstd450Sqrt: return emit_float(decoder, [](R a) { return square_root(a); });
    case GLSLstd450InverseSqrt:
      return emit_float(decoder, [](R a) { return (a.like(1) / square_root(a)).undefined_if(a.value == 0); });
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct: return decode_split(decoder, split_whole);
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return decode_split(decoder, split_exponent);
    // clang-format on
    case GLSLstd450Ldexp:
      decoder.emit(load_exponent, 2).variant = decoder.shape_of(decoder.source[1]).width;
      return true;
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
      // The one sample is at the centre, but nothing says that the same arithmetic finds it.
      emit_load(decoder, decoder.source.result, decoder.source[0]);
      decoder.emit(interpolate_again);
      return true;
    default:
      return decode_trigonometry(decoder);
  }
}

}  // namespace morph::run::interpreter
