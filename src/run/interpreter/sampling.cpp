#include <algorithm>
#include <array>

#include "ir/constants.h"
#include "run/interpreter/levels_of_detail.h"
#include "run/interpreter/real.h"

// Sampling and gathering. Where another implementation may pick other texels or levels, the bounds take them in.
namespace morph::run::interpreter {
namespace {

// Vulkan promises four bits of precision within a texel.
constexpr double kTexelMargin = 1.0 / 16;
// Beyond this many texels, fixed-point addressing may overflow.
constexpr double kFarthestTexel = 0x1p15;
// Along one axis. A sample that may fall further afield has no useful bounds.
constexpr int64_t kMostCandidates = 3;
// Of a filter's arithmetic, relative to its largest texel.
constexpr double kFilterPrecision = 0x1p-12;

class Sampling {
 public:
  Sampling(const Op& op, Invocation& self)
      : op_(op),
        self_(self),
        access_(self.machine.program.image_accesses[op.d]),
        memory_(image_of(op, self)),
        axes_(axis_count(access_)),
        repeats_((self.cells[op.a].bits & kRepeatAddress) != 0 && access_.dim != spv::DimCube),
        is_ours_(self.machine.consult_device().is_interpreter),
        margin_(is_ours_ ? 0x1p-20 : kTexelMargin),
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
    const LevelChoice levels = choose_level(access_, *memory_.image, self_);
    Texel texel = sample_level(levels.ours);
    for (uint32_t level = levels.lowest; level <= levels.highest; ++level) {
      if (level != levels.ours) take_in(texel, sample_level(level));
    }
    return give_texel(op_, self_, texel, merged(mark_, levels.mark));
  }

  const Op* gather() {
    constexpr std::array<uint32_t, 4> kCorners = {2, 3, 1, 0};
    const Cell& component = self_.cells[access_.component];
    if (component.bits > 3) mark_ = merged(mark_, undefined_mark(Cause::Domain, op_.origin));
    locate(0, 0.5);
    Texel gathered;
    for (uint32_t index = 0; index < 4; ++index) {
      gathered[index] =
          (access_.has_four_offsets ? any_texel_at(0, index) : any_texel_at(kCorners[index], 0))[component.bits % 4];
    }
    return give_texel(op_, self_, gathered, merged(mark_, component.mark));
  }

 private:
  Real coordinate(uint32_t index) const {
    return converted(Real(self_.cells[op_.b + index], access_.coordinate_width), 32);
  }

  void doubt_unless(bool is_certain, const Real& cause) { mark_ = merged(mark_, cause.verdict(is_certain)); }

  void choose_layer(const Real& layer) {
    const int64_t layers = std::max<int64_t>(memory_.image->depth / (access_.dim == spv::DimCube ? 6 : 1), 1);
    const auto nearest = [&](double value) {
      return std::isnan(value)
                 ? 0
                 : static_cast<int64_t>(std::clamp(std::nearbyint(value), 0.0, static_cast<double>(layers - 1)));
    };
    layer_ = nearest(layer.value);
    doubt_unless(layer.error != kUnbounded && nearest(layer.low() - margin_) == nearest(layer.high() + margin_), layer);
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
    layer_ = std::min<int64_t>(layer_ * 6 + int64_t{major} * 2 + (is_negative ? 1 : 0), memory_.image->depth - 1);
  }

  // Finds the first texel of the footprint on each axis, and the weight of the next.
  void locate(uint32_t level, double shift) {
    level_ = level;
    drift_ = 0;
    std::ranges::copy(memory_.image->extent(level), size_.begin());
    for (uint32_t axis = 0; axis < axes_; ++axis) {
      const Real at = position_[axis] * Real(static_cast<double>(size_[axis]), 32) - Real(shift, 32);
      const double value = std::isnan(at.value) ? 0 : std::clamp(at.value, -kFarthestTexel, kFarthestTexel);
      first_[axis] = static_cast<int64_t>(std::floor(value));
      weight_[axis] = value - std::floor(value);
      const bool is_near = std::abs(at.value) < kFarthestTexel && 2 * (at.error + margin_) < kMostCandidates - 1;
      doubt_unless(is_near, at);
      lowest_[axis] = is_near ? static_cast<int64_t>(std::floor(at.low() - margin_)) : first_[axis];
      highest_[axis] = is_near ? static_cast<int64_t>(std::floor(at.high() + margin_)) : first_[axis];
      drift_ += at.error + margin_;
    }
  }

  Texel sample_level(uint32_t level) {
    const bool is_linear = (self_.cells[op_.a].bits & kLinearFilter) != 0;
    locate(level, is_linear ? 0.5 : 0);
    if (is_linear && op_.variant != 0) return blend();
    // Vulkan does not filter integers.
    mark_ = merged(mark_, inexact_unless(!is_linear, Cause::Device));
    return any_texel_at(0, 0);
  }

  void take_in(Texel& texel, const Texel& other) const {
    for (size_t channel = 0; channel < texel.size(); ++channel) {
      Cell& cell = texel[channel];
      if (cell.bits == other[channel].bits && !is_doubtful(other[channel].mark)) continue;
      cell = op_.variant != 0 ? either(Real(cell, 32), Real(other[channel], 32)).cell(op_.origin)
                              : depending_on(cell, inexact_mark(Cause::Threshold));
    }
  }

  // `corner` has a bit for each axis along which to take the next texel.
  Texel texel_at(const TexelPlace& first, uint32_t corner, uint32_t offset_index) {
    TexelPlace place = {0, 0, layer_};
    for (uint32_t axis = 0; axis < axes_; ++axis) {
      const Cell& offset = self_.cells[access_.offset + offset_index * axes_ + axis];
      const int64_t index = first[axis] + (corner >> axis & 1) +
                            std::clamp<int64_t>(sign_extend(offset.bits, access_.offset_width), INT32_MIN, INT32_MAX);
      place[axis] =
          repeats_ ? (index % size_[axis] + size_[axis]) % size_[axis] : std::clamp<int64_t>(index, 0, size_[axis] - 1);
      // Past the edge of a cube's face lies another face.
      const bool is_certain = access_.dim != spv::DimCube || place[axis] == index;
      mark_ = merged(mark_, merged(offset.mark, inexact_unless(is_certain, Cause::Threshold)));
      // Every device takes offsets from -8 to 7. The runner holds constant ones to the device's own limits.
      const bool is_near = static_cast<uint64_t>(sign_extend(offset.bits, access_.offset_width)) + 8 < 16;
      mark_ = merged(mark_, inexact_unless(is_near || !access_.has_variable_offset || is_ours_, Cause::Device));
    }
    Texel texel = read_texel(memory_, place, level_, op_, self_);
    if (access_.reference != 0) texel[0] = compared(Real(texel[0], 32));
    return texel;
  }

  Texel any_texel_at(uint32_t corner, uint32_t offset_index) {
    Texel texel = texel_at(first_, corner, offset_index);
    for (int64_t z = lowest_[2]; z <= highest_[2]; ++z) {
      for (int64_t y = lowest_[1]; y <= highest_[1]; ++y) {
        for (int64_t x = lowest_[0]; x <= highest_[0]; ++x) {
          if (TexelPlace{x, y, z} != first_) take_in(texel, texel_at({x, y, z}, corner, offset_index));
        }
      }
    }
    return texel;
  }

  // Implementations differ on whether a reference is clamped to the range of depths.
  Cell compared(const Real& depth) const {
    const bool passes = reference_.value < depth.value;
    const Mark mark = comparison_mark(reference_, depth);
    const bool is_clear = passes == (std::clamp(reference_.value, 0.0, 1.0) < std::clamp(depth.value, 0.0, 1.0));
    return decided(depth.like(passes ? 1 : 0), depth.like(passes ? 0 : 1),
                   mark != 0 ? mark : inexact_unless(is_clear, Cause::Device))
        .cell(op_.origin);
  }

  // Moving by a share of a texel changes the blend by at most that share of the spread among the texels.
  Texel blend() {
    std::array<double, 4> sums = {};
    std::array<double, 4> errors = {};
    Texel spread = any_texel_at(0, 0);
    for (uint32_t corner = 0; corner < 1U << axes_; ++corner) {
      double weight = 1;
      for (uint32_t axis = 0; axis < axes_; ++axis)
        weight *= (corner >> axis & 1) != 0 ? weight_[axis] : 1 - weight_[axis];
      const Texel texel = texel_at(first_, corner, 0);
      for (size_t channel = 0; channel < 4; ++channel) {
        const Real value(texel[channel], 32);
        sums[channel] += weight * value.value;
        errors[channel] = std::max(errors[channel], value.error + value.span * kFilterPrecision);
      }
      take_in(spread, any_texel_at(corner, 0));
    }
    // A device may filter comparisons as it likes.
    const double share = access_.reference != 0 && !is_ours_ ? 1 : std::min(drift_, 1.0);
    for (size_t channel = 0; channel < 4; ++channel) {
      const Real around(spread[channel], 32);
      const double error = errors[channel] + 2 * around.error * share + around.format().smallest_normal;
      spread[channel] = around.giving(sums[channel]).with_error(error).cell(op_.origin);
    }
    return spread;
  }

  const Op& op_;
  Invocation& self_;
  const ImageAccess& access_;
  Memory& memory_;
  uint32_t axes_;
  bool repeats_;
  bool is_ours_;
  // In texels.
  double margin_;
  Mark mark_;
  Real reference_;
  std::array<Real, 3> position_;
  int64_t layer_ = 0;

  // Of the level that was last located.
  uint32_t level_ = 0;
  TexelPlace size_ = {};
  TexelPlace first_ = {};
  // What another implementation may find in place of first_, and how far it may be from us over all axes.
  TexelPlace lowest_ = {};
  TexelPlace highest_ = {};
  double drift_ = 0;
  std::array<double, 3> weight_ = {};
};

}  // namespace

const Op* sample_image(const Op& op, Invocation& self) { return Sampling(op, self).sample(); }

const Op* gather_image(const Op& op, Invocation& self) { return Sampling(op, self).gather(); }

}  // namespace morph::run::interpreter
