#include <algorithm>
#include <array>

#include "ir/constants.h"
#include "run/interpreter/images.h"
#include "run/interpreter/real.h"

// Sampling and gathering. An image has one level and one filter, so the level of detail never matters.
namespace morph::run::interpreter {
namespace {

// Vulkan promises four bits of precision within a texel.
constexpr double kTexelMargin = 1.0 / 16;
// Beyond this many texels, fixed-point addressing may overflow.
constexpr double kFarthestTexel = 0x1p15;

class Sampling {
 public:
  Sampling(const Op& op, Invocation& self)
      : op_(op),
        self_(self),
        access_(self.machine.program.image_accesses[op.d]),
        memory_(image_of(op, self)),
        size_{memory_.image->width, memory_.image->height, memory_.image->depth},
        axes_(axis_count(access_)),
        repeats_((self.cells[op.a].bits & kRepeatAddress) != 0 && access_.dim != spv::DimCube),
        mark_(merged(self.cells[op.a].mark)),
        reference_(self.cells[access_.reference], 32) {
    const uint32_t given = access_.dim == spv::DimCube ? 3 : axes_;
    for (uint32_t axis = 0; axis < given; ++axis) position_[axis] = coordinate(axis);
    if (access_.is_projective) {
      for (uint32_t axis = 0; axis < given; ++axis) position_[axis] = position_[axis] / coordinate(given);
      reference_ = reference_ / coordinate(given);
    }
    if (access_.is_layered) choose_layer(coordinate(given));
    if (access_.dim == spv::DimCube) choose_face();
  }

  const Op* sample() {
    const bool is_linear = (self_.cells[op_.a].bits & kLinearFilter) != 0;
    locate(is_linear ? 0.5 : 0);
    const Texel texel = is_linear && op_.variant != 0 ? blend() : texel_at(0, 0);
    return give_texel(op_, self_, texel, merged(mark_, is_linear ? kInexact : 0));
  }

  const Op* gather() {
    constexpr std::array<uint32_t, 4> kCorners = {2, 3, 1, 0};
    const Cell& component = self_.cells[access_.component];
    if (component.bits > 3) mark_ = merged(mark_, undefined_mark(Cause::Domain, op_.origin));
    locate(0.5);
    Texel gathered;
    for (uint32_t index = 0; index < 4; ++index) {
      gathered[index] =
          (access_.has_four_offsets ? texel_at(0, index) : texel_at(kCorners[index], 0))[component.bits % 4];
    }
    return give_texel(op_, self_, gathered, merged(mark_, component.mark));
  }

 private:
  Real coordinate(uint32_t index) const {
    return converted(Real(self_.cells[op_.b + index], access_.coordinate_width), 32);
  }

  void doubt_unless(bool is_certain, const Real& cause) { mark_ = merged(mark_, cause.verdict(is_certain)); }

  void choose_layer(const Real& layer) {
    const int64_t layers = std::max<int64_t>(size_[2] / (access_.dim == spv::DimCube ? 6 : 1), 1);
    const auto nearest = [&](double value) {
      return std::isnan(value)
                 ? 0
                 : static_cast<int64_t>(std::clamp(std::nearbyint(value), 0.0, static_cast<double>(layers - 1)));
    };
    layer_ = nearest(layer.value);
    doubt_unless(
        layer.error != kUnbounded && nearest(layer.low() - kTexelMargin) == nearest(layer.high() + kTexelMargin),
        layer);
  }

  void choose_face() {
    const std::array<Real, 3> direction = position_;
    uint32_t major = 2;
    for (const uint32_t axis : {1U, 0U}) {
      if (std::abs(direction[axis].value) > std::abs(direction[major].value)) major = axis;
    }
    const bool is_negative = direction[major].value < 0;
    const Real s = major == 0 ? -direction[2] : direction[0];
    const Real t = major == 1 ? direction[2] : -direction[1];
    const Real half = s.like(0.5);
    const Real length = absolute(direction[major]);
    position_[0] = (is_negative && major != 1 ? -s : s) / length * half + half;
    position_[1] = (is_negative && major == 1 ? -t : t) / length * half + half;
    layer_ = std::min(layer_ * 6 + int64_t{major} * 2 + (is_negative ? 1 : 0), size_[2] - 1);
  }

  // Finds the first texel of the footprint on each axis, and the weight of the next.
  void locate(double shift) {
    for (uint32_t axis = 0; axis < axes_; ++axis) {
      const Real at = position_[axis] * Real(static_cast<double>(size_[axis]), 32) - Real(shift, 32);
      const double value = std::isnan(at.value) ? 0 : std::clamp(at.value, -kFarthestTexel, kFarthestTexel);
      first_[axis] = static_cast<int64_t>(std::floor(value));
      weight_[axis] = value - std::floor(value);
      const bool is_near = std::abs(at.value) + 2 * at.error < kFarthestTexel;
      doubt_unless(is_near, at);
      lowest_[axis] = is_near ? static_cast<int64_t>(std::floor(at.low() - kTexelMargin)) : first_[axis];
      highest_[axis] = is_near ? static_cast<int64_t>(std::floor(at.high() + kTexelMargin)) : first_[axis];
    }
  }

  // `corner` has a bit for each axis along which to take the next texel.
  Texel texel_at(uint32_t corner, uint32_t offset_index) {
    TexelPlace place = {0, 0, layer_};
    for (uint32_t axis = 0; axis < axes_; ++axis) {
      const Cell& offset = self_.cells[access_.offset + offset_index * axes_ + axis];
      const int64_t step = std::clamp<int64_t>(sign_extend(offset.bits, access_.offset_width), INT32_MIN, INT32_MAX) +
                           (corner >> axis & 1);
      const int64_t last = size_[axis] - 1;
      const auto clamped = [&](int64_t index) { return std::clamp<int64_t>(index + step, 0, last); };
      place[axis] =
          repeats_ ? ((first_[axis] + step) % size_[axis] + size_[axis]) % size_[axis] : clamped(first_[axis]);
      bool is_certain = repeats_ ? lowest_[axis] == highest_[axis] : clamped(lowest_[axis]) == clamped(highest_[axis]);
      // Past the edge of a cube's face lies another face.
      if (access_.dim == spv::DimCube) is_certain &= lowest_[axis] + step >= 0 && highest_[axis] + step <= last;
      mark_ = merged(mark_, merged(offset.mark, is_certain ? 0 : kInexact));
    }
    Texel texel = read_texel(memory_, place, op_, self_);
    if (access_.reference != 0) texel[0] = compared(Real(texel[0], 32));
    return texel;
  }

  // Implementations differ on whether a reference is clamped to the range of depths.
  Cell compared(const Real& depth) const {
    const bool passes = reference_.value < depth.value;
    const bool is_certain = passes == (std::clamp(reference_.value, 0.0, 1.0) < std::clamp(depth.value, 0.0, 1.0));
    return depth.like(passes ? 1 : 0)
        .depending_on(merged(comparison_mark(reference_, depth), is_certain ? 0 : kInexact))
        .cell(op_.origin);
  }

  Texel blend() {
    std::array<double, 4> sums = {};
    for (uint32_t corner = 0; corner < 1U << axes_; ++corner) {
      double weight = 1;
      for (uint32_t axis = 0; axis < axes_; ++axis)
        weight *= (corner >> axis & 1) != 0 ? weight_[axis] : 1 - weight_[axis];
      const Texel texel = texel_at(corner, 0);
      for (size_t channel = 0; channel < 4; ++channel) {
        sums[channel] += weight * float_value(texel[channel].bits, 32);
        mark_ = merged(mark_, texel[channel].mark);
      }
    }
    Texel blended;
    std::ranges::transform(sums, blended.begin(), [](double sum) { return Real(sum, 32).cell(0); });
    return blended;
  }

  const Op& op_;
  Invocation& self_;
  const ImageAccess& access_;
  Memory& memory_;
  TexelPlace size_;
  uint32_t axes_;
  bool repeats_;
  Mark mark_;
  Real reference_;
  std::array<Real, 3> position_;
  int64_t layer_ = 0;
  TexelPlace first_ = {};
  // What another implementation may find in place of first_.
  TexelPlace lowest_ = {};
  TexelPlace highest_ = {};
  std::array<double, 3> weight_ = {};
};

}  // namespace

const Op* sample_image(const Op& op, Invocation& self) { return Sampling(op, self).sample(); }

const Op* gather_image(const Op& op, Invocation& self) { return Sampling(op, self).gather(); }

}  // namespace morph::run::interpreter
