#include "invent/memory/images.h"

#include <algorithm>

#include "invent/memory/variables.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage.h"

// Access to single texels, and queries.
namespace morph::invent {
namespace {

Value* draw_level(Program& program, const Texture& texture, uint32_t& highest) {
  highest = program.random.below(texture.levels);
  const Type* type = program.numeric(kInt32);
  return highest == 0 ? integer_constant(program, type, 0) : operand(program, {type, Range::integers(0, highest)});
}

Value* fetch(Program& program, const Texture& texture) {
  Random& random = program.random;
  uint32_t highest = 0;
  Value* level = draw_level(program, texture, highest);
  const uint32_t axes = texture.axes();
  const uint32_t lanes = axes + (texture.is_layered ? 1 : 0);
  const auto axis_of = [&](uint32_t lane) { return lane < axes ? lane : 2; };
  uint32_t least = UINT32_MAX;
  for (uint32_t lane = 0; lane < lanes; ++lane) least = std::min(least, texture.size_at(highest)[axis_of(lane)]);
  const bool has_levels = !texture.is_storage && texture.dim != spv::DimBuffer;
  const bool has_offset = has_levels && least >= 4 && random.percent(30);
  const int64_t margin = has_offset ? 1 : 0;
  Value* place = operand(
      program, {program.numeric(kInt32, lanes), Range::integers(margin, least - 1 - margin), Trust::Known, true});
  const Value* offset =
      has_offset ? fixed_constant(program, program.numeric(kInt32, axes),
                                  [&](uint32_t, Element) { return number_of(kInt32, random.below(3) - 1.0); })
                 : nullptr;
  TextureUse use(program, texture);
  Value* result = program.derived(program.numeric(texture.element, 4), {place, level, use.descriptor()});
  for (const Point point : program.points_of(result)) {
    std::array<int64_t, 3> at = {};
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      const uint64_t moved = has_offset && lane < axes ? offset->numbers[lane].bits : 0;
      at[axis_of(lane)] = kInt32.signed_value(program.at(place, point)[lane].bits + moved);
    }
    const auto mip = static_cast<uint32_t>(program.at(level, point)->bits);
    std::copy_n(texture.texel(program.at(use.descriptor(), point)->bits, mip, at), 4, program.at(result, point));
  }
  program.carry(place);
  Words operands = {use.image(), place->id};
  if (has_levels) operands = joined(operands, {spv::ImageOperandsLodMask, level->id});
  if (has_offset) {
    operands[2] |= spv::ImageOperandsConstOffsetMask;
    operands.push_back(offset->id);
  }
  return program.define(result, texture.is_storage ? spv::OpImageRead : spv::OpImageFetch, operands);
}

Value* query(Program& program, const Texture& texture) {
  program.writer.require(spv::CapabilityImageQuery);
  const bool has_levels = !texture.is_storage && texture.dim != spv::DimBuffer;
  const Element element = program.random.coin() ? kInt32 : kUint32;
  uint32_t highest = 0;
  Value* level = draw_level(program, texture, highest);
  const Id image = TextureUse(program, texture).image();
  if (has_levels && program.random.percent(20)) {
    Value* levels = program.blank(program.numeric(element), kUniformFrame);
    levels->numbers[0].bits = texture.levels;
    return program.define(levels, spv::OpImageQueryLevels, {image});
  }
  const uint32_t axes = texture.axes();
  Value* result = program.derived(program.numeric(element, axes + (texture.is_layered ? 1 : 0)), {level});
  for (const Point point : program.points_of(result)) {
    const auto size = texture.size_at(static_cast<uint32_t>(program.at(level, point)->bits));
    for (uint32_t lane = 0; lane < result->type->rows; ++lane) {
      program.at(result, point)[lane].bits = lane < axes ? size[lane] : size[2] / (texture.dim == spv::DimCube ? 6 : 1);
    }
  }
  return has_levels ? program.define(result, spv::OpImageQuerySizeLod, {image, level->id})
                    : program.define(result, spv::OpImageQuerySize, {image});
}

Value* read_texture(Program& program, const Texture& texture, Trust trust) {
  const bool must_fetch = texture.is_storage || texture.dim == spv::DimBuffer;
  const bool may_fetch = !texture.is_depth && texture.dim != spv::DimCube;
  return must_fetch || (may_fetch && program.random.percent(20)) ? fetch(program, texture)
                                                                 : sample(program, texture, trust);
}

// A texel for each invocation, in the order of their numbers. It also sets the size.
Id own_texel(Program& program, Texture& texture) {
  const Type* word = program.numeric(kUint32);
  const uint32_t lanes = texture.axes() + (texture.is_layered ? 1 : 0);
  Id rest = row_index(program, Variable::Row::OfInvocation);
  Words parts;
  for (uint32_t lane = 0; lane + 1 < lanes; ++lane) {
    texture.size[lane] = 2;
    parts.push_back(program.emit(spv::OpBitwiseAnd, word, {rest, program.writer.word(1)}));
    rest = program.emit(spv::OpShiftRightLogical, word, {rest, program.writer.word(1)});
  }
  texture.size[texture.is_layered ? 2 : lanes - 1] = program.invocations() >> (lanes - 1);
  parts.push_back(rest);
  const Id place = lanes == 1 ? rest : program.emit(spv::OpCompositeConstruct, program.numeric(kUint32, lanes), parts);
  return program.random.coin() ? place : program.emit(spv::OpBitcast, program.numeric(kInt32, lanes), {place});
}

// Exchanges the first channel, and gives what was there.
void exchange_texel(Program& program, const Texture& texture, Id place, Value* written) {
  const Type* scalar = written->type->parts[0];
  Value* old = program.derived(scalar, {written});
  for (const Point point : program.points_of(old)) *program.at(old, point) = *program.at(written, point);
  const Id given = operand(program, {scalar, {}, Trust::Opaque})->id;
  const Id pointer = program.emit(spv::OpImageTexelPointer, program.types.pointer(spv::StorageClassImage, scalar),
                                  {texture.variable, place, program.writer.word(0)});
  const spv::Op opcode = program.random.pick({spv::OpAtomicExchange, spv::OpAtomicExchange, spv::OpAtomicIAdd,
                                              spv::OpAtomicUMax, spv::OpAtomicSMin, spv::OpAtomicXor});
  program.define(old, opcode, joined(atomic_operands(program, pointer, spv::StorageClassImage), {given}));
}

}  // namespace

bool add_texture_access(Program& program) {
  const Texture* texture = draw_texture(program, false);
  // The harness makes a depth image only of one that is compared.
  if (!texture->is_depth && program.random.percent(15)) return query(program, *texture) != nullptr;
  return read_texture(program, *texture, Trust::Loose) != nullptr;
}

Value* sample_giving(Program& program, const Type* type, Trust trust) {
  if (!program.policy.has(Feature::Textures) || !type->is(spv::OpTypeVector) || type->rows != 4 ||
      type->element().width != 32) {
    return nullptr;
  }
  const Texture* texture = draw_texture(program, false, type->element());
  return texture != nullptr ? read_texture(program, *texture, trust) : nullptr;
}

bool add_image_read(Program& program) {
  const Texture* texture = draw_texture(program, true);
  return texture != nullptr &&
         (program.random.percent(20) ? query(program, *texture) : fetch(program, *texture)) != nullptr;
}

bool add_image_write(Program& program) {
  if (program.images->storage == kMostStorageImages) return false;
  ++program.images->storage;
  Texture texture{.is_storage = true};
  draw_dimensions(program, texture);
  const FormatRow row = draw_storage_format(program, texture.dim);
  Value* written = operand(program, {program.numeric(row.element, 4), channel_range(row), Trust::Opaque});
  const Id place = own_texel(program, texture);
  declare_texture(program, texture, row);
  program.emit(spv::OpImageWrite, {TextureUse(program, texture).image(), place, written->id});
  const bool holds_integers = row.element != kFloat32;
  if (holds_integers && row.channels == 1 && row.bits == 32 && program.policy.has(Feature::Atomics)) {
    exchange_texel(program, texture, place, written);
  } else if ((holds_integers || row.bits == 32) && program.random.coin()) {
    Value* read = program.derived(written->type, {written});
    for (const Point point : program.points_of(read)) {
      for (uint32_t channel = 0; channel < 4; ++channel) {
        program.at(read, point)[channel] =
            channel < row.channels ? program.at(written, point)[channel] : missing_channel(row, channel);
      }
    }
    program.define(read, spv::OpImageRead, {TextureUse(program, texture).image(), place});
  } else if (program.random.coin()) {
    program.writer.decorate(texture.variable, spv::DecorationNonReadable);
  }
  return true;
}

}  // namespace morph::invent
