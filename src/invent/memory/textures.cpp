#include "invent/memory/textures.h"

#include <algorithm>

#include "invent/memory/buffers.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"

namespace morph::invent {
namespace {

// A sampled image has one of the first four.
constexpr auto kFormatRows = std::to_array<FormatRow>(
    {{spv::ImageFormatRgba32f, kFloat32, 4, 32},     {spv::ImageFormatRgba32i, kInt32, 4, 32},
     {spv::ImageFormatRgba32ui, kUint32, 4, 32},     {spv::ImageFormatR32f, kFloat32, 1, 32},
     {spv::ImageFormatR32i, kInt32, 1, 32},          {spv::ImageFormatR32ui, kUint32, 1, 32},
     {spv::ImageFormatRgba16f, kFloat32, 4, 16},     {spv::ImageFormatRgba16i, kInt32, 4, 16},
     {spv::ImageFormatRgba16ui, kUint32, 4, 16},     {spv::ImageFormatRgba8, kFloat32, 4, 8, false, true},
     {spv::ImageFormatRgba8i, kInt32, 4, 8},         {spv::ImageFormatRgba8ui, kUint32, 4, 8},
     {spv::ImageFormatRg32f, kFloat32, 2, 32, true}, {spv::ImageFormatRg32i, kInt32, 2, 32, true},
     {spv::ImageFormatRg32ui, kUint32, 2, 32, true}, {spv::ImageFormatRg16f, kFloat32, 2, 16, true},
     {spv::ImageFormatRg16i, kInt32, 2, 16, true},   {spv::ImageFormatR16ui, kUint32, 1, 16, true},
     {spv::ImageFormatRg8ui, kUint32, 2, 8, true},   {spv::ImageFormatR8i, kInt32, 1, 8, true}});

void add_texel(Program& program, const FormatRow& row, bool is_depth, std::vector<Number>& numbers, run::Bytes& bytes) {
  for (uint32_t channel = 0; channel < 4; ++channel) {
    Number& number = numbers.emplace_back(missing_channel(row, channel));
    if (channel >= row.channels) continue;
    number = draw_number(program, row.element, channel_range(row));
    uint64_t bits = number.bits;
    if (row.is_normalised) {
      bits = program.random.below(256);
      number.real = Bounded::of(static_cast<double>(bits) / 255, 32).widened(0x1p-14);
    } else if (row.element == kFloat32) {
      // Depths lie between the sixteenths that references tend to have.
      const double value = is_depth ? (program.random.below(16) + 0.5) / 16 : number.real.value;
      number = number_of(kFloat32, representable(value, row.bits));
      bits = encode_float(number.real.value, row.bits);
    }
    for (uint32_t byte = 0; byte < row.bits / 8; ++byte) bytes.push_back(static_cast<uint8_t>(bits >> 8 * byte));
  }
}

const Texture* new_texture(Program& program, bool is_storage, std::optional<Element> element) {
  Random& random = program.random;
  Texture& texture =
      program.images->textures.emplace_back(Texture{.is_storage = is_storage, .repeats = random.percent(35)});
  draw_dimensions(program, texture);
  const bool is_cube = texture.dim == spv::DimCube;
  const uint32_t side = texture.axes() == 1 ? random.pick({4U, 8U}) : is_cube ? 2 : 4;
  texture.size = {!is_cube && texture.dim != spv::Dim3D && random.percent(30) ? 2 * side : side,
                  texture.axes() > 1 ? side : 1,
                  (texture.dim == spv::Dim3D || texture.is_layered ? 2U : 1U) * (is_cube ? 6U : 1U)};
  if (is_storage) {
    ++program.images->storage;
    declare_texture(program, texture, draw_storage_format(program, texture.dim));
    program.writer.decorate(texture.variable, spv::DecorationNonWritable);
    return &texture;
  }
  ++program.images->sampled;
  texture.is_depth = !element && (texture.dim == spv::Dim2D || is_cube) && random.percent(20);
  const bool may_have_levels = texture.dim != spv::DimBuffer && !texture.is_depth;
  if (may_have_levels && random.percent(30)) texture.levels = is_cube ? 2 : random.between(2, 3);
  if (texture.dim != spv::DimBuffer && random.percent(20)) texture.descriptors = 2;
  if (!element) element = random.percent(program.policy.floats + 10) ? kFloat32 : random.pick({kInt32, kUint32});
  declare_texture(program, texture,
                  texture.is_depth ? kFormatRows[3] : *std::ranges::find(kFormatRows, *element, &FormatRow::element));
  return &texture;
}

Value* draw_descriptor(Program& program, const Texture& texture) {
  const Type* word = program.numeric(kUint32);
  const Range range = Range::integers(0, std::max(texture.descriptors, 1U) - 1);
  if (texture.descriptors == 0) {
    Value* first = program.blank(word, kUniformFrame);
    first->is_constant = true;
    return first;
  }
  if (program.policy.has(Feature::SampledImageArrayDynamicIndexing)) {
    Value* index = operand(program, {word, range});
    const bool is_uniform = index->frame == kUniformFrame;
    if (is_uniform || program.policy.has(Feature::SampledImageArrayNonUniformIndexing)) {
      program.use(Feature::SampledImageArrayDynamicIndexing);
      if (is_uniform) return index;
      program.use(Feature::SampledImageArrayNonUniformIndexing);
      program.writer.require(spv::CapabilityShaderNonUniform);
      return program.define(program.copy_of(*index), spv::OpCopyObject, {index->id});
    }
  }
  return integer_constant(program, word, program.random.below(texture.descriptors));
}

}  // namespace

FormatRow draw_storage_format(Program& program, spv::Dim dim) {
  const bool is_extended = program.policy.has(Feature::StorageImageExtendedFormats) && dim != spv::DimBuffer;
  const auto basic = std::ranges::find(kFormatRows, true, &FormatRow::is_extended);
  const FormatRow row = program.random.pick(std::span(kFormatRows.begin(), is_extended ? kFormatRows.end() : basic));
  if (row.is_extended) program.use(Feature::StorageImageExtendedFormats);
  return row;
}

Range channel_range(const FormatRow& row) {
  if (row.element == kFloat32) return row.is_normalised ? Range::floats(0, 1) : Range::floats(-64, 64);
  if (row.bits == 32) return {};
  const int64_t count = int64_t{1} << row.bits;
  return row.element.is_signed ? Range::integers(-count / 2, count / 2 - 1) : Range::integers(0, count - 1);
}

Number missing_channel(const FormatRow& row, uint32_t channel) { return number_of(row.element, channel == 3 ? 1 : 0); }

void draw_dimensions(Program& program, Texture& texture) {
  Random& random = program.random;
  texture.dim = random.pick({spv::Dim2D, spv::Dim2D, spv::Dim2D, spv::Dim2D, spv::Dim2D, spv::Dim1D, spv::Dim3D,
                             spv::Dim3D, spv::DimBuffer, texture.is_storage ? spv::Dim2D : spv::DimCube});
  const bool is_cube = texture.dim == spv::DimCube;
  texture.is_layered = texture.dim != spv::Dim3D && texture.dim != spv::DimBuffer && random.percent(30) &&
                       (!is_cube || program.policy.has(Feature::SampledCubeArray));
  if (is_cube && texture.is_layered) program.use(Feature::SampledCubeArray);
  if (texture.dim == spv::Dim1D) {
    program.writer.require(texture.is_storage ? spv::CapabilityImage1D : spv::CapabilitySampled1D);
  } else if (texture.dim == spv::DimBuffer) {
    program.writer.require(texture.is_storage ? spv::CapabilityImageBuffer : spv::CapabilitySampledBuffer);
  }
}

void declare_texture(Program& program, Texture& texture, const FormatRow& row) {
  texture.element = row.element;
  texture.image_type =
      program.types.shared(spv::OpTypeImage, {program.numeric(row.element)},
                           {texture.dim, texture.is_depth ? 1U : 0U, texture.is_layered ? 1U : 0U, 0,
                            texture.is_storage ? 2U : 1U, texture.is_storage ? row.format : spv::ImageFormatUnknown});
  const bool is_sampled = !texture.is_storage && texture.dim != spv::DimBuffer;
  texture.is_combined = is_sampled && !program.policy.has(Feature::BeforeLegalisation) && program.random.coin();
  const Type* type =
      texture.is_combined ? program.types.shared(spv::OpTypeSampledImage, {texture.image_type}) : texture.image_type;
  if (texture.descriptors != 0) type = program.types.distinct(spv::OpTypeArray, std::vector(texture.descriptors, type));
  texture.variable = program.global_variable(spv::StorageClassUniformConstant, type);
  const Word binding = add_binding(program, texture.variable);
  run::Inputs& inputs = program.invention.inputs;
  for (uint32_t descriptor = 0; descriptor < std::max(texture.descriptors, 1U); ++descriptor) {
    run::Image& image =
        inputs.images[{0, binding, descriptor}] = {row.format, texture.size[0], texture.size[1], texture.size[2]};
    image.levels = texture.levels;
    image.halves_depth = texture.dim == spv::Dim3D && texture.levels > 1;
    std::vector<Number>& numbers = texture.texels.emplace_back();
    for (uint32_t level = 0; level < texture.levels; ++level) {
      const auto [width, height, depth] = texture.size_at(level);
      for (uint32_t at = 0; at < width * height * depth; ++at)
        add_texel(program, row, texture.is_depth, numbers, image.texels);
    }
    if (texture.is_combined) inputs.samplers[{0, binding, descriptor}] = {false, texture.repeats};
  }
  if (!is_sampled || texture.is_combined) return;
  texture.sampler = program.global_variable(spv::StorageClassUniformConstant, program.types.shared(spv::OpTypeSampler));
  inputs.samplers[{0, add_binding(program, texture.sampler)}] = {false, texture.repeats};
}

std::array<uint32_t, 3> Texture::size_at(uint32_t level) const {
  std::array<uint32_t, 3> halved = size;
  for (uint32_t axis = 0; axis < axes(); ++axis) halved[axis] = std::max(size[axis] >> level, 1U);
  return halved;
}

const Number* Texture::texel(uint64_t descriptor, uint32_t level, const std::array<int64_t, 3>& place) const {
  int64_t index = 0;
  for (uint32_t above = 0; above < level; ++above)
    index += int64_t{size_at(above)[0]} * size_at(above)[1] * size_at(above)[2];
  index += (place[2] * size_at(level)[1] + place[1]) * size_at(level)[0] + place[0];
  return &texels[descriptor][4 * static_cast<size_t>(index)];
}

TextureUse::TextureUse(Program& program, const Texture& texture)
    : program_(program), texture_(texture), descriptor_(draw_descriptor(program, texture)) {
  program.use(texture.is_storage ? Feature::StorageImages : Feature::Textures);
  marked(descriptor_->id);
}

Id TextureUse::marked(Id id) {
  if (descriptor_->frame != kUniformFrame) program_.writer.decorate(id, spv::DecorationNonUniform);
  return id;
}

Id TextureUse::load_handle(Id variable, const Type* type, bool is_indexed) {
  if (is_indexed) {
    const Type* pointer = program_.types.pointer(spv::StorageClassUniformConstant, type);
    return marked(program_.emit(spv::OpLoad, type,
                                {marked(program_.emit(spv::OpAccessChain, pointer, {variable, descriptor_->id}))}));
  }
  const Id handle = program_.emit(spv::OpLoad, type, {variable});
  if (!program_.policy.has(Feature::BeforeLegalisation)) return handle;
  // A front end for HLSL keeps handles in local variables and structs, and leaves it to spirv-opt to remove them.
  program_.use(Feature::BeforeLegalisation);
  const Type* pointer = program_.types.pointer(spv::StorageClassFunction, type);
  const Id local = program_.random.coin()
                       ? program_.local_variable(type)
                       : program_.emit(spv::OpAccessChain, pointer,
                                       {program_.local_variable(program_.types.shared(spv::OpTypeStruct, {type})),
                                        program_.writer.word(0)});
  program_.emit(spv::OpStore, {local, handle});
  return program_.emit(spv::OpLoad, type, {local});
}

Id TextureUse::image() {
  if (!texture_.is_combined) return load_handle(texture_.variable, texture_.image_type, texture_.descriptors != 0);
  return marked(program_.emit(spv::OpImage, texture_.image_type, {sampled_image()}));
}

Id TextureUse::sampled_image() {
  const Type* type = program_.types.shared(spv::OpTypeSampledImage, {texture_.image_type});
  if (texture_.is_combined) return load_handle(texture_.variable, type, texture_.descriptors != 0);
  const Words handles = {image(), load_handle(texture_.sampler, program_.types.shared(spv::OpTypeSampler), false)};
  return marked(program_.emit(spv::OpSampledImage, type, handles));
}

const Texture* draw_texture(Program& program, bool is_storage, std::optional<Element> element) {
  std::vector<const Texture*> found;
  for (const Texture& texture : program.images->textures) {
    const bool fits = !element || (texture.element == element && !texture.is_depth);
    if (texture.is_storage == is_storage && fits) found.push_back(&texture);
  }
  const bool has_room =
      is_storage ? program.images->storage < kMostStorageImages : program.images->sampled < kMostSampledImages;
  if (has_room && program.random.below(2 * found.size() + 1) == 0) return new_texture(program, is_storage, element);
  return found.empty() ? nullptr : program.random.pick(found);
}

}  // namespace morph::invent
