#include <algorithm>

#include "invent/operations/operation.h"

// Operations on whole vectors and matrices.
namespace morph::invent {
namespace {

struct Column {
  std::array<Bounded, 4> lanes;
  uint32_t size = 0;

  const Bounded& operator[](uint32_t lane) const { return lanes[lane]; }
};

template <typename Function>
Column column_from(uint32_t size, Function lane_at) {
  Column column{.size = size};
  for (uint32_t lane = 0; lane < size; ++lane) column.lanes[lane] = lane_at(lane);
  return column;
}

Column column_operand(const Evaluation& evaluation, size_t operand) {
  return column_from(evaluation.types[operand]->size(), [&](uint32_t i) { return evaluation.in[operand][i].real; });
}

template <typename Function>
bool set_each(const Evaluation& evaluation, Function scalar_at) {
  for (uint32_t index = 0; index < evaluation.result->size(); ++index) {
    if (!set_scalar(evaluation, index, scalar_at(index))) return false;
  }
  return true;
}

Bounded inner(const Column& a, const Column& b) {
  Bounded sum = a[0] * b[0];
  for (uint32_t lane = 1; lane < a.size; ++lane) sum = sum + a[lane] * b[lane];
  return sum;
}

// The left operand has `rows` rows, and the right one `terms`.
bool multiply(const Evaluation& evaluation, uint32_t rows, uint32_t terms) {
  return set_each(evaluation, [&](uint32_t index) {
    return inner(column_from(terms, [&](uint32_t k) { return evaluation.in[0][k * rows + index % rows].real; }),
                 column_from(terms, [&](uint32_t k) { return evaluation.in[1][index / rows * terms + k].real; }));
  });
}

bool row_times(const Evaluation& evaluation) { return multiply(evaluation, 1, evaluation.types[0]->rows); }

bool matrix_times(const Evaluation& evaluation) {
  return multiply(evaluation, evaluation.types[0]->rows, evaluation.types[0]->columns);
}

bool transpose(const Evaluation& evaluation) {
  const Type* result = evaluation.result;
  return set_each(evaluation, [&](uint32_t i) {
    return evaluation.in[0][i % result->rows * result->columns + i / result->rows].real;
  });
}

bool length(const Evaluation& evaluation) {
  const Column a = column_operand(evaluation, 0);
  return set_scalar(evaluation, 0, root_of(inner(a, a)));
}

bool distance(const Evaluation& evaluation) {
  const Column between = column_from(evaluation.types[0]->size(),
                                     [&](uint32_t i) { return evaluation.in[0][i].real - evaluation.in[1][i].real; });
  return set_scalar(evaluation, 0, root_of(inner(between, between)));
}

bool normalise(const Evaluation& evaluation) {
  const Column a = column_operand(evaluation, 0);
  const Bounded size = root_of(inner(a, a));
  return set_each(evaluation, [&](uint32_t i) { return a[i] / size; });
}

bool cross(const Evaluation& evaluation) {
  const Column a = column_operand(evaluation, 0);
  const Column b = column_operand(evaluation, 1);
  return set_each(evaluation,
                  [&](uint32_t i) { return a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]; });
}

bool reflect(const Evaluation& evaluation) {
  const Column incident = column_operand(evaluation, 0);
  const Column normal = column_operand(evaluation, 1);
  const Bounded twice = inner(incident, normal) * normal[0].like(2);
  return set_each(evaluation, [&](uint32_t i) { return incident[i] - twice * normal[i]; });
}

bool refract(const Evaluation& evaluation) {
  const Column incident = column_operand(evaluation, 0);
  const Column normal = column_operand(evaluation, 1);
  const Bounded& ratio = evaluation.in[2]->real;
  const Bounded cosine = inner(incident, normal);
  const Bounded k = ratio.like(1) - ratio * ratio * (ratio.like(1) - cosine * cosine);
  if (k.high() < 0) return set_each(evaluation, [&](uint32_t) { return ratio.like(0); });
  const Bounded bend = ratio * cosine + root_of(k);
  return set_each(evaluation, [&](uint32_t i) { return ratio * incident[i] - bend * normal[i]; });
}

bool face_forward(const Evaluation& evaluation) {
  const Bounded facing = inner(column_operand(evaluation, 1), column_operand(evaluation, 2));
  const auto order = order_of(facing, facing.like(0));
  const Column normal = column_operand(evaluation, 0);
  return order && set_each(evaluation, [&](uint32_t i) { return *order < 0 ? normal[i] : -normal[i]; });
}

// Gauss-Jordan elimination. Neither result has a bound, so plain doubles do. Gives the determinant.
double eliminate(const Evaluation& evaluation, std::array<std::array<double, 8>, 4>& rows) {
  const uint32_t size = evaluation.types[0]->rows;
  for (uint32_t index = 0; index < size * size; ++index) {
    rows[index % size][index / size] = evaluation.in[0][index].real.value;
    rows[index % size][size + index / size] = index % size == index / size ? 1 : 0;
  }
  double determinant = 1;
  for (uint32_t column = 0; column < size; ++column) {
    const auto pivot = std::ranges::max_element(rows.begin() + column, rows.begin() + size, {},
                                                [&](const auto& row) { return std::abs(row[column]); });
    const double leading = (*pivot)[column];
    determinant *= pivot == rows.begin() + column ? leading : -leading;
    if (leading == 0) break;
    std::swap(*pivot, rows[column]);
    for (double& entry : rows[column]) entry /= leading;
    for (uint32_t row = 0; row < size; ++row) {
      const double factor = row == column ? 0 : rows[row][column];
      for (uint32_t at = 0; at < 2 * size; ++at) rows[row][at] -= factor * rows[column][at];
    }
  }
  return determinant;
}

bool determinant(const Evaluation& evaluation) {
  std::array<std::array<double, 8>, 4> rows = {};
  return set_scalar(evaluation, 0, evaluation.in[0]->real.like(eliminate(evaluation, rows)));
}

bool invert(const Evaluation& evaluation) {
  // Far enough from singular that rounding cannot make it so.
  constexpr double kLeastDeterminant = 0x1p-4;
  const uint32_t size = evaluation.result->rows;
  const std::span entries(evaluation.in[0], evaluation.result->size());
  if (std::ranges::any_of(entries, [](const Number& entry) { return entry.real.slack > 0x1p-18; })) return false;
  std::array<std::array<double, 8>, 4> rows = {};
  const double least = entries[0].real.width == 16 ? 4 : kLeastDeterminant;
  return std::abs(eliminate(evaluation, rows)) >= least &&
         set_each(evaluation, [&](uint32_t i) { return entries[0].real.like(rows[i % size][size + i / size]); });
}

// Only the ends of the range and zero convert to the same integer everywhere.
template <bool kIsSigned>
bool pack_normalised(const Evaluation& evaluation) {
  const Column lanes = column_operand(evaluation, 0);
  const Element channel{Kind::Int, 32 / lanes.size};
  const uint64_t most = channel.mask() >> (kIsSigned ? 1 : 0);
  uint64_t word = 0;
  for (uint32_t lane = 0; lane < lanes.size; ++lane) {
    const Bounded& x = lanes[lane];
    const bool is_lowest = x.high() <= (kIsSigned ? -1 : 0);
    if (x.low() < 1 && !is_lowest && !(x.is_exact() && x.value == 0)) return false;
    const uint64_t bits = x.value >= 1 ? most : is_lowest && kIsSigned ? 0 - most : 0;
    word |= (bits & channel.mask()) << lane * channel.width;
  }
  return set_scalar(evaluation, 0, word);
}

template <bool kIsSigned>
bool unpack_normalised(const Evaluation& evaluation) {
  const Element channel{Kind::Int, 32 / evaluation.result->size()};
  const auto most = static_cast<double>(channel.mask() >> (kIsSigned ? 1 : 0));
  return set_each(evaluation, [&](uint32_t lane) {
    const uint64_t bits = evaluation.in[0]->bits >> lane * channel.width & channel.mask();
    const double value = kIsSigned ? static_cast<double>(channel.signed_value(bits)) : static_cast<double>(bits);
    return Bounded::of(std::max(value / most, -1.0), 32).widened(0x1p-14);
  });
}

bool pack_halves(const Evaluation& evaluation) {
  const Bounded low = at_width(evaluation.in[0][0].real, 16);
  const Bounded high = at_width(evaluation.in[0][1].real, 16);
  if (low.is_refused() || high.is_refused() || !low.has_certain_bits() || !high.has_certain_bits()) return false;
  return set_scalar(evaluation, 0, encode_float(low.value, 16) | encode_float(high.value, 16) << 16);
}

bool unpack_halves(const Evaluation& evaluation) {
  return set_each(evaluation, [&](uint32_t i) { return decode_float(evaluation.in[0]->bits >> 16 * i & 0xffff, 16); });
}

bool pack_double(const Evaluation& evaluation) {
  return set_scalar(evaluation, 0, decode_float(evaluation.in[0][0].bits | evaluation.in[0][1].bits << 32, 64));
}

bool unpack_double(const Evaluation& evaluation) {
  const Bounded& x = evaluation.in[0]->real;
  return x.has_certain_bits() && set_each(evaluation, [&](uint32_t i) { return encode_float(x.value, 64) >> 32 * i; });
}

}  // namespace

std::vector<Operation> geometric_operations() {
  using namespace spv;
  using enum Slot::Width;
  using enum Slot::Extent;
  using enum Operation::Trait;
  constexpr Slot kF = kFloat;
  constexpr Slot kScalar = kF.by(One);
  constexpr Slot kSquare = kF.by(N, N);
  constexpr Slot kTame = kSquare.in(Range::floats(-8, 8));
  constexpr Slot kSingle = kF.of(Only32);
  constexpr Slot kSaturated = kSingle.in(Range::floats(-16, 16, 1));
  constexpr Slot kPacked = kInt.of(Only32).by(One);
  constexpr Slot kDouble = kF.of(Only64).by(One);
  constexpr Slot kPair = kInt.of(Only32).by(Two);
  const Rule scale = on_floats([](const Bounded& a, const Bounded& b) { return a * b; });
  const Rule outer = [](const Evaluation& evaluation) { return multiply(evaluation, evaluation.result->rows, 1); };
  // clang-format off
  return {
      {OpVectorTimesScalar, 60, kF.by(N), {kF.by(N), kScalar}, scale},
      {OpDot, 35, kScalar, {kF.by(N), kF.by(N)}, row_times},
      {OpMatrixTimesScalar, 14, kF.by(N, M), {kF.by(N, M), kScalar}, scale},
      {OpVectorTimesMatrix, 45, kF.by(M), {kF.by(N), kF.by(N, M)}, row_times},
      {OpMatrixTimesVector, 40, kF.by(N), {kF.by(N, M), kF.by(M)}, matrix_times},
      {OpMatrixTimesMatrix, 25, kF.by(N, K), {kF.by(N, M), kF.by(M, K)}, matrix_times},
      {OpOuterProduct, 6, kF.by(N, M), {kF.by(N), kF.by(M)}, outer},
      {OpTranspose, 20, kF.by(N, M), {kF.by(M, N)}, transpose},
      {GLSLstd450Determinant, 3, kScalar, {kSquare}, determinant, Unbounded},
      {GLSLstd450MatrixInverse, 14, kSquare, {kTame}, invert, Unbounded | Partial},

      {GLSLstd450Length, 14, kScalar, {kF}, length},
      {GLSLstd450Distance, 10, kScalar, {kF, kF}, distance},
      {GLSLstd450Normalize, 28, kF, {kF}, normalise, Partial},
      {GLSLstd450Cross, 30, kF.by(Three), {kF.by(Three), kF.by(Three)}, cross},
      {GLSLstd450Reflect, 18, kF, {kF, kF}, reflect},
      {GLSLstd450Refract, 6, kF, {kF, kF, kScalar.in(Range::floats(0.25, 1.5))}, refract, Partial},
      {GLSLstd450FaceForward, 3, kF, {kF, kF, kF}, face_forward, Partial},

      {GLSLstd450PackSnorm4x8, 1, kPacked, {kSaturated.by(Four)}, pack_normalised<true>},
      {GLSLstd450PackUnorm4x8, 1, kPacked, {kSaturated.by(Four)}, pack_normalised<false>},
      {GLSLstd450PackSnorm2x16, 1, kPacked, {kSaturated.by(Two)}, pack_normalised<true>},
      {GLSLstd450PackUnorm2x16, 1, kPacked, {kSaturated.by(Two)}, pack_normalised<false>},
      {GLSLstd450PackHalf2x16, 4, kPacked, {kSingle.by(Two).in(Range::floats(-64, 64, 0.125))}, pack_halves},
      {GLSLstd450UnpackSnorm4x8, 2, kSingle.by(Four), {kPacked}, unpack_normalised<true>},
      {GLSLstd450UnpackUnorm4x8, 2, kSingle.by(Four), {kPacked}, unpack_normalised<false>},
      {GLSLstd450UnpackSnorm2x16, 2, kSingle.by(Two), {kPacked}, unpack_normalised<true>},
      {GLSLstd450UnpackUnorm2x16, 2, kSingle.by(Two), {kPacked}, unpack_normalised<false>},
      {GLSLstd450UnpackHalf2x16, 2, kSingle.by(Two), {kPacked.in(Range::integers(0x3e40'3000, 0x3e40'5000))}, unpack_halves},
      {GLSLstd450UnpackHalf2x16, 2, kSingle.by(Two), {kPacked.in(Range::integers(0xc280'b000, 0xc280'd000))}, unpack_halves},
      {GLSLstd450PackDouble2x32, 4, kDouble, {kPair.in(Range::integers(0x3fc0'0000, 0x4040'0000))}, pack_double},
      {GLSLstd450UnpackDouble2x32, 4, kPair, {kDouble}, unpack_double},
  };
  // clang-format on
}

}  // namespace morph::invent
