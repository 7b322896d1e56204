#include <algorithm>

#include "invent/memory/images.h"
#include "invent/operations/apply.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/statements/inputs.h"

// Samples and gathers. Samplers take the nearest texel, so a result is known wherever no edge is near.
namespace morph::invent {
namespace {

// The texel that a coordinate, in texels, falls in. Vulkan promises four bits within a texel, and this asks for three.
std::optional<int64_t> clear_texel(const Bounded& at) {
  const double first = std::floor(at.low() - 0.125);
  const bool is_clear = first == std::floor(at.high() + 0.124) && std::abs(first) < 1024;
  return is_clear ? std::optional(static_cast<int64_t>(first)) : std::nullopt;
}

class Sampler {
 public:
  Sampler(Program& program, const Texture& texture)
      : program_(program),
        texture_(texture),
        is_cube_(texture.dim == spv::DimCube),
        directions_(is_cube_ ? 3 : texture.axes()),
        gathers_(texture.dim == spv::Dim2D && program.random.percent(25)),
        projects_(!gathers_ && !is_cube_ && !texture.is_layered && program.random.percent(12)),
        level_(gathers_ ? 0 : program.random.below(texture.levels)),
        component_(texture.is_depth ? 0 : program.random.below(4)),
        type_(program.numeric(texture.element, texture.is_depth && !gathers_ ? 1 : 4)) {}

  Value* make(Trust trust) {
    Random& random = program_.random;
    const Type* place_type = program_.numeric(kFloat32, directions_ + (texture_.is_layered || projects_ ? 1 : 0));
    if (texture_.is_depth) reference_ = operand(program_, {program_.numeric(kFloat32), Range::floats(0, 1)});
    if (!is_cube_ && random.percent(35)) draw_offset();
    TextureUse use(program_, texture_);
    Value* result = nullptr;
    if (!projects_ && random.percent(85)) {
      place_ = operand(program_, {place_type, Range::floats(-64, 64)});
      result = texels_at(use.descriptor());
      if (result->trust == Trust::Loose && !is_cube_ && random.percent(40)) {
        // Round numbers lie on the edges of texels.
        Value* nudge = float_constant(program_, place_type, 3.0 / 64);
        place_ = operate(program_, random.pick({spv::OpFAdd, spv::OpFSub}), place_type, {place_, nudge});
        if (place_ == nullptr) return nullptr;
        result = texels_at(use.descriptor());
      }
      if (result->trust == Trust::Loose &&
          (trust != Trust::Loose || texture_.element != kFloat32 || random.percent(40)))
        result = nullptr;
    }
    if (result == nullptr) {
      place_ = draw_clear_place(place_type);
      result = texels_at(use.descriptor());
    }
    if (result->trust > trust || (result->trust == Trust::Loose && texture_.element != kFloat32)) return nullptr;
    return gathers_ ? emit_gather(use, result) : emit_sample(use, result);
  }

 private:
  void draw_offset() {
    Random& random = program_.random;
    const Type* type = program_.numeric(kInt32, texture_.axes());
    offset_mask_ = spv::ImageOperandsConstOffsetMask;
    if (gathers_ && program_.policy.has(Feature::ImageGatherExtended)) {
      program_.use(Feature::ImageGatherExtended);
      offset_mask_ = random.pick<Word>({spv::ImageOperandsOffsetMask, spv::ImageOperandsConstOffsetsMask});
    }
    if (offset_mask_ == spv::ImageOperandsConstOffsetsMask)
      type = program_.types.distinct(spv::OpTypeArray, std::vector(4, type));
    // The least range that a device may have.
    const Range range = Range::integers(-8, 7);
    offset_ =
        offset_mask_ == spv::ImageOperandsOffsetMask
            ? operand(program_, {type, range})
            : fixed_constant(program_, type, [&](uint32_t, Element) { return draw_number(program_, kInt32, range); });
  }

  Value* draw_clear_place(const Type* type) {
    Random& random = program_.random;
    const auto size = texture_.size_at(level_);
    const double divisor = projects_ ? random.pick({0.5, 1.0, 2.0}) : 1;
    uint32_t major = 0;
    const NumberSource source = [&](uint32_t lane, Element) {
      if (lane == directions_) return number_of(kFloat32, projects_ ? divisor : random.below(3));
      if (!is_cube_) return number_of(kFloat32, (random.below(size[lane] + 4) - 1.75) / size[lane] * divisor);
      if (lane == 0) major = random.below(3);
      return number_of(kFloat32,
                       lane == major ? random.pick({-1.0, 1.0}) : (2.0 * random.below(size[0]) + 1) / size[0] - 1);
    };
    return random.percent(program_.policy.constants) ? constant(program_, type, source)
                                                     : read_input_from(program_, type, source);
  }

  // Turns a direction into coordinates on a face, whose number it gives. Nothing if two faces are near.
  static std::optional<int64_t> choose_face(std::array<Bounded, 3>& at) {
    const auto major = static_cast<size_t>(
        std::ranges::max_element(at, {}, [](const Bounded& each) { return std::abs(each.value); }) - at.begin());
    const bool is_negative = at[major].value < 0;
    // For each face: the lane that runs across it and its sign, then the same for the one that runs down.
    constexpr std::array<std::array<int, 4>, 6> kFaces = {
        {{2, -1, 1, -1}, {2, 1, 1, -1}, {0, 1, 2, 1}, {0, 1, 2, -1}, {0, 1, 1, -1}, {0, -1, 1, -1}}};
    const size_t face = 2 * major + (is_negative ? 1 : 0);
    const std::array<Bounded, 3> direction = at;
    for (size_t axis = 0; axis < 2; ++axis) {
      const Bounded& lane = direction[static_cast<size_t>(kFaces[face][2 * axis])];
      at[axis] = lane * lane.like(0.5 * kFaces[face][2 * axis + 1]) / magnitude(direction[major]) + lane.like(0.5);
    }
    return at[0].is_refused() || at[1].is_refused() ? std::nullopt : std::optional(static_cast<int64_t>(face));
  }

  // The texel, or for a gather the first of four, before offsets and wrapping.
  std::optional<std::array<int64_t, 3>> locate(const Number* place) const {
    const auto size = texture_.size_at(level_);
    std::array<Bounded, 3> at;
    for (uint32_t lane = 0; lane < directions_; ++lane) {
      at[lane] = projects_ ? place[lane].real / place[directions_].real : place[lane].real;
    }
    std::array<int64_t, 3> texel = {};
    if (texture_.is_layered) {
      const auto layer = clear_texel(place[directions_].real + at[0].like(0.5));
      if (!layer) return std::nullopt;
      texel[2] = std::clamp<int64_t>(*layer, 0, size[2] / (is_cube_ ? 6 : 1) - 1);
    }
    if (is_cube_) {
      const auto face = choose_face(at);
      if (!face) return std::nullopt;
      texel[2] = texel[2] * 6 + *face;
    }
    for (uint32_t axis = 0; axis < texture_.axes(); ++axis) {
      const Bounded in_texels = at[axis] * at[axis].like(size[axis]) - at[axis].like(gathers_ ? 0.5 : 0);
      auto index = clear_texel(in_texels);
      if (!texture_.repeats && !is_cube_ && !gathers_ && offset_ == nullptr) {
        // All that lies beyond the outer texels is clamped to them.
        if (in_texels.high() < 0.875) index = 0;
        if (in_texels.low() > size[axis] - 0.875) index = size[axis] - 1;
      }
      if (!index) return std::nullopt;
      texel[axis] = *index;
    }
    return texel;
  }

  // `which` is the lane of a gather.
  const Number* texel_for(std::array<int64_t, 3> texel, uint32_t which, uint64_t descriptor, Point point) const {
    constexpr std::array<std::array<int64_t, 3>, 4> kCorners = {{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
    const bool has_four_offsets = offset_mask_ == spv::ImageOperandsConstOffsetsMask;
    for (uint32_t axis = 0; axis < texture_.axes(); ++axis) {
      int64_t& index = texel[axis];
      if (gathers_ && !has_four_offsets) index += kCorners[which][axis];
      if (offset_ != nullptr)
        index += kInt32.signed_value(program_.at(offset_, point)[(has_four_offsets ? 2 * which : 0) + axis].bits);
      const int64_t size = texture_.size_at(level_)[axis];
      index = texture_.repeats ? (index % size + size) % size : std::clamp<int64_t>(index, 0, size - 1);
    }
    return texture_.texel(descriptor, level_, texel);
  }

  Value* texels_at(Value* descriptor) {
    Value* result = program_.derived(type_, {place_, descriptor, offset_ != nullptr ? offset_ : place_,
                                             reference_ != nullptr ? reference_ : place_});
    for (const Point point : program_.points_of(result)) {
      const Number* place = program_.at(place_, point);
      const auto texel = locate(place);
      if (!texel) result->trust = Trust::Loose;
      for (uint32_t lane = 0; lane < type_->rows; ++lane) {
        const Number* channels =
            texel_for(texel.value_or(std::array<int64_t, 3>{}), lane, program_.at(descriptor, point)->bits, point);
        Number& number = program_.at(result, point)[lane] = channels[gathers_ ? component_ : lane];
        if (reference_ == nullptr) continue;
        const Bounded& given = program_.at(reference_, point)->real;
        const Bounded reference = projects_ ? given / place[directions_].real : given;
        const auto order = order_of(reference, number.real);
        if (!order) result->trust = Trust::Loose;
        number = number_of(kFloat32, order == -1 ? 1 : 0);
      }
    }
    return result;
  }

  Value* emit_gather(TextureUse& use, Value* result) {
    Words operands = {use.sampled_image(), place_->id,
                      reference_ != nullptr ? reference_->id : program_.writer.word(component_)};
    if (offset_ != nullptr) operands = joined(operands, {offset_mask_, offset_->id});
    return program_.define(result, reference_ != nullptr ? spv::OpImageDrefGather : spv::OpImageGather, operands);
  }

  // The image operands that choose the level: a mask and its ids. With one level, any choice gives that one.
  Words draw_level_operands(bool is_implicit) {
    Random& random = program_.random;
    const Type* scalar = program_.numeric(kFloat32);
    if (is_implicit) {
      if (random.percent(80)) return {0};
      return {spv::ImageOperandsBiasMask, operand(program_, {scalar, Range::floats(-2, 2)})->id};
    }
    if (texture_.levels > 1) {
      const double level = level_ + random.pick({0.0, 0.0, 0.25, -0.25});
      const NumberSource source = [&](uint32_t, Element) { return number_of(kFloat32, level); };
      return {spv::ImageOperandsLodMask,
              (random.coin() ? constant(program_, scalar, source) : read_input_from(program_, scalar, source))->id};
    }
    if (random.percent(75)) return {spv::ImageOperandsLodMask, operand(program_, {scalar, Range::floats(-8, 8)})->id};
    const Wish slope{program_.numeric(kFloat32, directions_), Range::floats(-8, 8, 0.0625)};
    return {spv::ImageOperandsGradMask, operand(program_, slope)->id, operand(program_, slope)->id};
  }

  Value* emit_sample(TextureUse& use, Value* result) {
    const bool is_implicit =
        program_.is(Stage::Fragment) && program_.is_in_step() && texture_.levels == 1 && program_.random.percent(80);
    Words optional = draw_level_operands(is_implicit);
    if (offset_ != nullptr) {
      optional[0] |= offset_mask_;
      optional.push_back(offset_->id);
    }
    Words operands = {use.sampled_image(), place_->id};
    if (reference_ != nullptr) operands.push_back(reference_->id);
    if (optional[0] != 0) operands = joined(operands, optional);
    // The eight opcodes count through explicit levels, comparison and projection.
    const Word form = (is_implicit ? 0U : 1U) + (reference_ != nullptr ? 2U : 0U) + (projects_ ? 4U : 0U);
    return program_.define(result, to_opcode(spv::OpImageSampleImplicitLod + form), operands);
  }

  Program& program_;
  const Texture& texture_;
  bool is_cube_;
  uint32_t directions_;
  bool gathers_;
  bool projects_;
  uint32_t level_;
  uint32_t component_;
  const Type* type_;
  Value* place_ = nullptr;
  Value* reference_ = nullptr;
  Value* offset_ = nullptr;
  Word offset_mask_ = 0;
};

}  // namespace

Value* sample(Program& program, const Texture& texture, Trust trust) { return Sampler(program, texture).make(trust); }

}  // namespace morph::invent
