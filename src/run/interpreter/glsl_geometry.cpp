#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "run/interpreter/float_ops.h"

// The GLSL.std.450 functions of whole vectors and matrices, by the formulas that define them.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kMaxLanes = 4;

struct RealVector {
  std::array<Real, kMaxLanes> lanes;
  uint32_t count = 0;

  const Real& operator[](uint32_t lane) const { return lanes[lane]; }
};

template <typename Function>
RealVector vector_from(uint32_t count, Function lane_at) {
  RealVector vector{.count = count};
  for (uint32_t lane = 0; lane < count; ++lane) vector.lanes[lane] = lane_at(lane);
  return vector;
}

Real dot_product(const RealVector& a, const RealVector& b) {
  Real sum = a[0] * b[0];
  for (uint32_t lane = 1; lane < a.count; ++lane) sum = sum + a[lane] * b[lane];
  return sum;
}

RealVector length_of(const RealVector& a) { return {{square_root(dot_product(a, a))}, 1}; }

RealVector refracted(const RealVector& incident, const RealVector& normal, const Real& ratio) {
  const Real one = ratio.like(1);
  const Real zero = ratio.like(0);
  const Real cosine = dot_product(normal, incident);
  const Real k = one - ratio * ratio * (one - cosine * cosine);
  return vector_from(incident.count, [&](uint32_t lane) {
    const Real result = k.value < 0 ? zero : ratio * incident[lane] - (ratio * cosine + square_root(k)) * normal[lane];
    return result.depending_on(comparison_mark(k, zero));
  });
}

// The operands have d lanes, but for the last of Refract, whose width is in the upper byte of the variant.
RealVector geometry_result(const Op& op, const Cell* cells) {
  const auto operand = [&](uint32_t first) {
    return vector_from(op.d, [&](uint32_t lane) { return real_at(op, cells[first + lane]); });
  };
  const RealVector a = operand(op.a);
  const RealVector b = operand(op.b);
  switch (op.variant & 0xff) {
    case GLSLstd450Length:
      return length_of(a);
    case GLSLstd450Distance:
      return length_of(vector_from(op.d, [&](uint32_t lane) { return a[lane] - b[lane]; }));
    case GLSLstd450Normalize:
      return vector_from(op.d, [&a, length = length_of(a)[0]](uint32_t lane) { return a[lane] / length; });
    case GLSLstd450Cross:
      return vector_from(3,
                         [&](uint32_t i) { return a[(i + 1) % 3] * b[(i + 2) % 3] - b[(i + 1) % 3] * a[(i + 2) % 3]; });
    case GLSLstd450Reflect:
      return vector_from(
          op.d, [&, twice = a[0].like(2) * dot_product(b, a)](uint32_t lane) { return a[lane] - twice * b[lane]; });
    case GLSLstd450Refract:
      return refracted(a, b, converted(Real(cells[op.c], op.variant >> 8U), op.width));
    default: {
      const Real facing = dot_product(operand(op.c), b);
      return vector_from(op.d, [&](uint32_t lane) {
        return (facing.value < 0 ? a[lane] : -a[lane]).depending_on(comparison_mark(facing, facing.like(0)));
      });
    }
  }
}

const Op* geometry(const Op& op, Invocation& self) {
  const RealVector result = geometry_result(op, self.cells);
  for (uint32_t lane = 0; lane < op.count; ++lane) self.cells[op.result + lane] = result[lane].cell(op.origin);
  return &op + 1;
}

// The determinant of what is left of the operand without the columns and rows whose bits are set. It has d of each.
Real minor_of(const Op& op, const Cell* cells, uint32_t columns_out, uint32_t rows_out) {
  const auto column = static_cast<uint32_t>(std::countr_one(columns_out));
  Real sum(column >= op.d ? 1.0 : 0.0, op.width, op.is_relaxed);
  bool is_negative = false;
  for (uint32_t row = 0; row < op.d; ++row) {
    if ((rows_out >> row & 1) != 0) continue;
    const Real term = real_at(op, cells[op.a + column * op.d + row]) *
                      minor_of(op, cells, columns_out | 1U << column, rows_out | 1U << row);
    sum = std::exchange(is_negative, !is_negative) ? sum - term : sum + term;
  }
  return sum;
}

// Vulkan gives no precision for these two. A compiler may spell them out in another way than ours.
Real whole_determinant(const Op& op, Invocation& self) {
  const Real sum = minor_of(op, self.cells, 0, 0);
  return on_our_device(sum.with_error(16 * sum.span * sum.format().ulp + sum.format().smallest_normal), self.machine);
}

const Op* determinant(const Op& op, Invocation& self) {
  self.cells[op.result] = whole_determinant(op, self).cell(op.origin);
  return &op + 1;
}

const Op* invert_matrix(const Op& op, Invocation& self) {
  const Real whole = whole_determinant(op, self);
  for (uint32_t index = 0; index < op.count; ++index) {
    const uint32_t column = index / op.d;
    const uint32_t row = index % op.d;
    const Real part = minor_of(op, self.cells, 1U << row, 1U << column) / whole;
    self.cells[op.result + index] =
        ((column + row) % 2 != 0 ? -part : part).undefined_if(whole.value == 0).cell(op.origin);
  }
  return &op + 1;
}

bool emit_geometry(Decoder& decoder, Handler handler) {
  const Source& source = decoder.source;
  const uint32_t lanes = std::max(decoder.shape_of(source[0]).length, 1U);
  if (lanes > kMaxLanes) throw Lacking{"vectors this long"};
  Op& op = decoder.emit(handler, static_cast<uint32_t>(source.operands.size()));
  op.d = lanes;
  op.variant = static_cast<uint16_t>(source.opcode | uint32_t{decoder.shape_of(source.operands.back()).width} << 8U);
  return true;
}

}  // namespace

bool decode_glsl_geometry(Decoder& decoder) {
  switch (decoder.source.opcode) {
    case GLSLstd450Length:
    case GLSLstd450Distance:
    case GLSLstd450Normalize:
    case GLSLstd450Cross:
    case GLSLstd450Reflect:
    case GLSLstd450Refract:
    case GLSLstd450FaceForward:
      return emit_geometry(decoder, geometry);
    case GLSLstd450Determinant:
      return emit_geometry(decoder, determinant);
    case GLSLstd450MatrixInverse:
      return emit_geometry(decoder, invert_matrix);
    default:
      return false;
  }
}

}  // namespace morph::run::interpreter
