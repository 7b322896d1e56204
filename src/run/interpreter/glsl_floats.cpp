#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <numbers>

#include "ir/constants.h"
#include "run/interpreter/float_ops.h"

// The GLSL.std.450 functions that work lane by lane. Their errors are those of Vulkan's table of precisions.
namespace morph::run::interpreter {
namespace {

constexpr double kArcUlps = 4096;

// For a function whose precision is only "inherited" through a long formula.
Real unbounded(const Real& a, double value) { return a.like(value).depending_on(merged(a.undefined, kInexact)); }

Real wave(const Real& a, double value) {
  const double error =
      std::abs(a.value) + a.error <= std::numbers::pi ? (a.width == 16 ? 0x1p-7 : 0x1p-11) : kUnbounded;
  return a.like(value).with_error(a.error + error).depending_on(a.undefined);
}

Real exponential(RealFunction function, const Real& a) { return approximated(function, a, 3 + 2 * std::abs(a.value)); }

Real logarithm(RealFunction function, const Real& a) {
  return approximated(function, a, 3, a.width == 16 ? 0x1p-7 : 0x1p-21).undefined_if(a.value <= 0);
}

Real exp2_of(const Real& a) {
  return exponential([](double x) { return std::exp2(x); }, a);
}

Real log2_of(const Real& a) {
  return logarithm([](double x) { return std::log2(x); }, a);
}

Real power(const Real& base, const Real& exponent) {
  const double error = base.value > 0 ? exp2_of(exponent * log2_of(base)).error : kUnbounded;
  return base.like(std::pow(base.value, exponent.value))
      .with_error(error)
      .depending_on(merged(base.undefined, exponent.undefined))
      .undefined_if(base.value < 0 || (base.value == 0 && exponent.value <= 0));
}

Real arc_tangent(const Real& y, const Real& x) {
  return unbounded(y, std::atan2(y.value, x.value))
      .depending_on(x.undefined)
      .undefined_if(x.value == 0 && y.value == 0);
}

Real round_even(const Real& a) {
  return stepped([](double x) { return std::nearbyint(x); }, a);
}

// Round may take a half either way.
Real round_any(const Real& a) { return round_even(a).with_error(a.value - std::floor(a.value) == 0.5 ? 1 : 0); }

Real sign_of(const Real& a) {
  return stepped([](double x) { return x > 0   ? 1.0
                                       : x < 0 ? -1.0
                                               : 0.0; }, a)
      .with_error(a.error == kUnbounded ? kUnbounded : 0);
}

Real clamped(const Real& x, const Real& low, const Real& high) {
  return minimum(maximum(x, low), high).undefined_if(low.value > high.value);
}

// Implementations also compute x + (y - x) * a.
Real mixed(const Real& x, const Real& y, const Real& a) {
  const Real result = x * (a.like(1) - a) + y * a;
  const Real other = x + (y - x) * a;
  return result.with_error(other.error);
}

Real step_at(const Real& edge, const Real& x) {
  return x.like(x.value < edge.value ? 0 : 1).depending_on(comparison_mark(edge, x));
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
    const Real x(self.cells[op.a + lane], op.width);
    const Cell& power_cell = self.cells[op.b + lane];
    const int64_t exponent = std::clamp(sign_extend(power_cell.bits, op.variant), -kBeyondAnyRange, kBeyondAnyRange);
    const Real scale = x.like(std::ldexp(1.0, static_cast<int>(exponent)));
    const bool is_plain = scale.error == 0 && scale.value != 0;
    const Real result = is_plain ? x * scale : unbounded(x, std::ldexp(x.value, static_cast<int>(exponent)));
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

const Op* lose_precision(const Op& op, Invocation& self) {
  for (Cell& cell : std::span(self.cells + op.result, op.count)) cell = depending_on(cell, kInexact);
  return &op + 1;
}

bool decode_trigonometry(Decoder& decoder) {
  using R = const Real&;
  constexpr double kDegree = std::numbers::pi / 180;
  // clang-format off
  switch (decoder.source.opcode) {
    case GLSLstd450Radians: return emit_float(decoder, [](R a) { return a * a.like(kDegree); });
    case GLSLstd450Degrees: return emit_float(decoder, [](R a) { return a * a.like(1 / kDegree); });
    case GLSLstd450Sin: return emit_float(decoder, [](R a) { return wave(a, std::sin(a.value)); });
    case GLSLstd450Cos: return emit_float(decoder, [](R a) { return wave(a, std::cos(a.value)); });
    case GLSLstd450Tan: return emit_float(decoder, [](R a) { return unbounded(a, std::tan(a.value)); });
    case GLSLstd450Asin:
      return emit_float(decoder, [](R a) { return unbounded(a, std::asin(a.value)).undefined_if(std::abs(a.value) > 1); });
    case GLSLstd450Acos:
      return emit_float(decoder, [](R a) { return unbounded(a, std::acos(a.value)).undefined_if(std::abs(a.value) > 1); });
    case GLSLstd450Atan:
      return emit_float(decoder, [](R a) { return approximated([](double x) { return std::atan(x); }, a, kArcUlps); });
    case GLSLstd450Atan2: return emit_float(decoder, [](R y, R x) { return arc_tangent(y, x); });
    case GLSLstd450Sinh: return emit_float(decoder, [](R a) { return unbounded(a, std::sinh(a.value)); });
    case GLSLstd450Cosh: return emit_float(decoder, [](R a) { return unbounded(a, std::cosh(a.value)); });
    case GLSLstd450Tanh: return emit_float(decoder, [](R a) { return unbounded(a, std::tanh(a.value)); });
    case GLSLstd450Asinh: return emit_float(decoder, [](R a) { return unbounded(a, std::asinh(a.value)); });
    case GLSLstd450Acosh:
      return emit_float(decoder, [](R a) { return unbounded(a, std::acosh(a.value)).undefined_if(a.value < 1); });
    case GLSLstd450Atanh:
      return emit_float(decoder, [](R a) { return unbounded(a, std::atanh(a.value)).undefined_if(std::abs(a.value) >= 1); });
    default: return false;
  }
  // clang-format on
}

}  // namespace

Real square_root(const Real& a) {
  return approximated([](double x) { return std::sqrt(x); }, a, 5).undefined_if(a.value < 0);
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
    case GLSLstd450Exp:
      return emit_float(decoder, [](R a) { return exponential([](double x) { return std::exp(x); }, a); });
    case GLSLstd450Log:
      return emit_float(decoder, [](R a) { return logarithm([](double x) { return std::log(x); }, a); });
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
      decoder.emit(lose_precision);
      return true;
    default:
      return decode_trigonometry(decoder);
  }
}

}  // namespace morph::run::interpreter
