#include "run/interpreter/images.h"

#include <algorithm>
#include <array>
#include <bit>

#include "ir/constants.h"
#include "run/interpreter/channels.h"
#include "run/interpreter/collectives.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/openness.h"
#include "run/interpreter/real.h"
#include "run/interpreter/uniformity.h"
#include "run/interpreter/written.h"

// Image instructions, and access to single texels.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kCubeFaces = 6;

const ImageAccess& access_of(const Op& op, const Invocation& self) { return self.machine.program.image_accesses[op.d]; }

uint32_t texel_offset(const Image& image, const TexelPlace& place, uint32_t level) {
  const std::array<uint32_t, 3> size = image.extent(image.samples > 1 ? 0 : level);
  const uint64_t start = image.samples > 1 ? image.texels_before(1) * level : image.texels_before(level);
  return offset_of(start + static_cast<uint64_t>((place[2] * size[1] + place[1]) * size[0] + place[0])) *
         texel_format(image.format).bytes();
}

struct Addressed {
  TexelPlace place = {};
  // Or the sample.
  uint32_t level = 0;
  // Undefined if it is outside the image.
  Mark mark = 0;
};

Addressed address_texel(const Op& op, const Invocation& self, const Image& image) {
  const ImageAccess& access = access_of(op, self);
  const uint32_t axes = axis_count(access);
  const Cell& level = self.cells[access.level];
  Addressed texel{.level = offset_of(level.bits), .mark = merged(self.cells[op.a].mark, level.mark)};
  const auto add = [&](uint32_t axis, const Cell& cell, uint32_t width) {
    texel.place[axis] += std::clamp<int64_t>(sign_extend(cell.bits, width), INT32_MIN, INT32_MAX);
    texel.mark = merged(texel.mark, cell.mark);
  };
  for (uint32_t axis = 0; axis < axes; ++axis) {
    add(axis, self.cells[op.b + axis], access.coordinate_width);
    add(axis, self.cells[access.offset + axis], access.offset_width);
    if (access.dim == spv::DimSubpassData) texel.place[axis] += self.place[axis];
  }
  if (access.is_layered || access.dim == spv::DimCube) add(2, self.cells[op.b + axes], access.coordinate_width);
  if (self.is_poisoned_by(op, texel.mark, "an address")) return texel;
  bool is_inside = level.bits < std::max(image.levels, image.samples);
  for (size_t axis = 0; axis < 3 && is_inside; ++axis) {
    is_inside = texel.place[axis] >= 0 && texel.place[axis] < image.extent(image.samples > 1 ? 0 : texel.level)[axis];
  }
  // Vulkan checks no bounds unless robustImageAccess is on.
  if (!is_inside) texel.mark = self.fault(op, Cause::Texel);
  return texel;
}

Mark mark_of_texel_pointer(const Op& op, const Invocation& self, Mark address) {
  const Cell& image = self.cells[op.a];
  if (!is_inexact(address) || is_inexact(image.mark)) return address;
  const uint64_t start = image.bits - offset_of(image.bits);
  return pointer_within(self.machine, {start, start + kMemoryStride}, cause_of(address));
}

// Runs the handler unless the image is poisoned.
template <Handler kHandler>
const Op* reading(const Op& op, Invocation& self) {
  const Mark mark = self.cells[op.a].mark;
  if (!self.is_poisoned_by(op, mark, "an image")) return kHandler(op, self);
  std::fill_n(self.cells + op.result, op.count, Cell{0, 0, mark});
  return &op + 1;
}

const Op* fetch_texel(const Op& op, Invocation& self) {
  Memory& image = image_of(op, self);
  const Addressed texel = address_texel(op, self, *image.image);
  if (is_undefined(texel.mark)) return give_texel(op, self, {}, texel.mark);
  return give_texel(op, self, read_texel(image, texel.place, texel.level, op, self), texel.mark);
}

// Calls `visit` with each channel's index, first bit and width.
template <typename Visit>
void for_each_channel(const TexelFormat& format, Visit visit) {
  for (uint32_t channel = 0, bit = 0; channel < 4 && format.bits[channel] != 0; bit += format.bits[channel++]) {
    visit(channel, bit, uint32_t{format.bits[channel]});
  }
}

// The bytes that hold any of these bits.
Field bytes_around(uint32_t offset, uint32_t bit, uint32_t width) {
  return {offset + bit / 8, static_cast<uint8_t>((bit % 8 + width + 7) / 8)};
}

Cell widened_component(const Cell& cell, ChannelKind kind, uint32_t width) {
  if (width >= 32 || kind == ChannelKind::Unsigned) return cell;
  if (kind != ChannelKind::Signed) return converted(Real(cell, width), 32).cell(0);
  return {static_cast<uint64_t>(sign_extend(cell.bits, width)) & width_mask(32), 0, cell.mark};
}

// The value is in c, and has `count` components.
const Op* write_texel(const Op& op, Invocation& self) {
  if (self.is_helper) return &op + 1;
  Memory& image = image_of(op, self);
  const Addressed texel = address_texel(op, self, *image.image);
  obey_address(op, self, Space::Buffer, mark_of_texel_pointer(op, self, texel.mark));
  const TexelFormat format = texel_format(image.image->format);
  const uint32_t offset = texel_offset(*image.image, texel.place, texel.level);
  clear_bytes(image, {offset, offset + format.bytes()}, op, self);
  record_accesses(image, bytes_around(offset, 0, format.bytes() * 8), Access::Write, access_of(op, self).sharing, op,
                  self);
  Output& contents = image.contents;
  std::fill_n(contents.bytes.begin() + offset, format.bytes(), 0);
  const bool is_partly_defined = has_defined_cell({self.cells + op.c, op.count});
  for_each_channel(format, [&](uint32_t channel, uint32_t bit, uint32_t width) {
    const Cell given = widened_component(
        channel < op.count ? self.cells[op.c + channel] : Cell{0, 0, undefined_mark(Cause::Unset, op.origin)},
        format.kind, op.width);
    const Cell stored = packed(format.kind, width, given);
    const Field field = bytes_around(offset, bit, width);
    note_certainty(self.machine, contents, {field.offset, field.offset + field.bytes}, stored.mark, is_partly_defined,
                   op.origin);
    if (const auto range = range_in_channel(format.kind, width, given, uint64_t{offset} * 8 + bit)) {
      image.ranges.emplace(range->position, *range);
    }
    for (uint32_t byte = 0; byte < field.bytes; ++byte) {
      contents.bytes[field.offset + byte] |= static_cast<uint8_t>(stored.bits << bit % 8 >> byte * 8);
    }
  });
  return &op + 1;
}

const Op* point_at_texel(const Op& op, Invocation& self) {
  const Image& image = *image_of(op, self).image;
  const Addressed texel = address_texel(op, self, image);
  const uint64_t start = self.cells[op.a].bits - offset_of(self.cells[op.a].bits);
  const uint32_t offset = is_undefined(texel.mark) ? 0 : texel_offset(image, texel.place, texel.level);
  self.cells[op.result] = {start + offset, 0, mark_of_texel_pointer(op, self, texel.mark)};
  return &op + 1;
}

const Op* query_size(const Op& op, Invocation& self) {
  const Image& image = *image_of(op, self).image;
  const ImageAccess& access = access_of(op, self);
  const Cell& level = self.cells[access.level];
  const bool exists = level.bits < image.levels;
  const Mark mark = merged(self.cells[op.a].mark, exists ? level.mark : undefined_mark(Cause::Domain, op.origin));
  std::array<uint32_t, 3> size = image.extent(exists ? offset_of(level.bits) : 0);
  if (access.is_layered)
    size[std::min(axis_count(access), 2U)] = image.depth / (access.dim == spv::DimCube ? kCubeFaces : 1);
  for (uint32_t axis = 0; axis < op.count; ++axis) self.cells[op.result + axis] = {size[axis], 0, mark};
  return &op + 1;
}

const Op* query_levels(const Op& op, Invocation& self) {
  self.cells[op.result] = {image_of(op, self).image->levels, 0, merged(self.cells[op.a].mark)};
  return &op + 1;
}

// Vulkan has no multisampled image with one sample, so a driver's has more.
const Op* query_samples(const Op& op, Invocation& self) {
  const uint32_t samples = image_of(op, self).image->samples;
  self.cells[op.result] = {samples, 0, merged(self.cells[op.a].mark, inexact_unless(samples > 1, Cause::Device))};
  return &op + 1;
}

const Op* drop_sampler(const Op& op, Invocation& self) {
  const Cell& both = self.cells[op.a];
  self.cells[op.result] = {both.bits - offset_of(both.bits), 0, both.mark};
  return &op + 1;
}

const Op* join_image_and_sampler(const Op& op, Invocation& self) {
  const Cell& image = self.cells[op.a];
  const Cell& sampler = self.cells[op.b];
  self.cells[op.result] = {image.bits - offset_of(image.bits) + sampler.bits, 0, merged(image.mark, sampler.mark)};
  return &op + 1;
}

class ImageDecoder {
 public:
  explicit ImageDecoder(Decoder& decoder) : decoder_(decoder), source_(decoder.source) {
    Type type = decoder.module.type_of(source_[0]);
    if (type.is_pointer()) type = type.pointee();
    if (type.is(spv::OpTypeSampledImage)) type = Type(type.def(0));
    access_.dim = static_cast<spv::Dim>(type[1]);
    access_.is_layered = type[3] != 0;
    if (access_.dim > spv::DimSubpassData || access_.dim == spv::DimRect) throw Lacking{"images of this dimension"};
  }

  void decode_sample(bool has_reference, bool is_projective) {
    access_.is_projective = is_projective;
    if (has_reference) access_.reference = decoder_.cell_of(source_[2]);
    read_optional_operands(has_reference ? 3 : 2);
    if (decoder_.has_mip_chains && has_implicit_level(source_.opcode) && has_derivatives(decoder_.program)) {
      access_.gradient_width = decoder_.shape_of(source_[1]).width;
      for (uint32_t axis = 0; axis < 2; ++axis) {
        access_.gradients[axis] =
            emit_derivative(decoder_, axis, decoder_.cell_of(source_[1]), axis_count(access_), access_.gradient_width);
      }
    }
    emit_read(reading<sample_image>);
  }

  void decode_gather(bool has_reference) {
    (has_reference ? access_.reference : access_.component) = decoder_.cell_of(source_[2]);
    read_optional_operands(3);
    emit_read(reading<gather_image>);
  }

  void decode_fetch() {
    read_optional_operands(2);
    emit_read(reading<fetch_texel>);
  }

  void decode_write() {
    read_optional_operands(3);
    Op& op = emit(write_texel, 3);
    op.count = decoder_.shape_of(source_[2]).cells;
    op.width = decoder_.shape_of(source_[2]).width;
  }

  void decode_texel_pointer() {
    const uint32_t image = decoder_.allocate(1);
    emit_load(decoder_, image, source_[0]);
    access_.level = decoder_.cell_of(source_[2]);
    emit(reading<point_at_texel>, 2).a = image;
  }

  void decode_query(Handler handler) {
    if (source_[1] != 0) access_.level = decoder_.cell_of(source_[1]);
    emit(handler, 1);
  }

 private:
  // Each set bit takes its operands in turn.
  void read_optional_operands(size_t mask_operand) {
    const Word four_offsets = spv::ImageOperandsConstOffsetsMask | spv::ImageOperandsOffsetsMask;
    const Word without_operand = spv::ImageOperandsNonPrivateTexelMask | spv::ImageOperandsVolatileTexelMask |
                                 spv::ImageOperandsSignExtendMask | spv::ImageOperandsZeroExtendMask |
                                 spv::ImageOperandsNontemporalMask;
    const Word flushing = spv::ImageOperandsMakeTexelAvailableMask | spv::ImageOperandsMakeTexelVisibleMask;
    access_.sharing = sharing_of((source_[mask_operand] & spv::ImageOperandsNonPrivateTexelMask) != 0,
                                 (source_[mask_operand] & flushing) != 0);
    size_t next = mask_operand + 1;
    for (Word mask = source_[mask_operand] & ~without_operand; mask != 0; mask &= mask - 1) {
      const Word bit = Word{1} << std::countr_zero(mask);
      const Id operand = source_[next];
      ++next;
      if (bit == spv::ImageOperandsGradMask) {
        access_.gradients = {decoder_.cell_of(operand), decoder_.cell_of(source_[next++])};
        access_.gradient_width = decoder_.shape_of(operand).width;
      }
      if (bit == spv::ImageOperandsLodMask || bit == spv::ImageOperandsSampleMask) access_.level = level_cell(operand);
      if (bit == spv::ImageOperandsBiasMask) access_.bias = level_cell(operand);
      if (bit == spv::ImageOperandsMinLodMask) access_.least_level = level_cell(operand);
      if (bit == spv::ImageOperandsConstOffsetMask || bit == spv::ImageOperandsOffsetMask ||
          (bit & four_offsets) != 0) {
        access_.offset = decoder_.cell_of(operand);
        access_.offset_width = decoder_.shape_of(operand).width;
        access_.has_four_offsets = (bit & four_offsets) != 0;
        access_.has_variable_offset = bit == spv::ImageOperandsOffsetMask || bit == spv::ImageOperandsOffsetsMask;
      }
    }
  }

  uint32_t level_cell(Id operand) {
    access_.level_width = decoder_.shape_of(operand).width;
    return decoder_.cell_of(operand);
  }

  Op& emit(Handler handler, uint32_t operand_count) {
    // A texel pointer is checked where it is used.
    if (source_.opcode != spv::OpImageTexelPointer)
      emit_uniformity_check(decoder_, source_[0], decoder_.cell_of(source_[0]));
    if (operand_count > 1) access_.coordinate_width = decoder_.shape_of(source_[1]).width;
    Op& op = decoder_.emit(handler, operand_count);
    op.d = static_cast<uint32_t>(decoder_.program.image_accesses.size());
    decoder_.program.image_accesses.push_back(access_);
    return op;
  }

  // A sparse read gives a residency code first. Its meaning is the implementation's own.
  void emit_read(Handler handler) {
    const bool is_sparse = decoder_.module.def(source_.type).is(spv::OpTypeStruct);
    const Part texel = is_sparse ? decoder_.member(source_.type, 1) : Part{source_.type, 0};
    const Shape shape = decoder_.shape(texel.type);
    if (is_sparse) decoder_.program.cells[source_.result].mark = inexact_mark(Cause::Device);
    Op& op = emit(handler, 2);
    op.result += texel.offset;
    op.count = shape.cells;
    op.width = shape.width;
    op.variant = shape.kind == ScalarKind::Float ? 1 : 0;
  }

  Decoder& decoder_;
  const Source& source_;
  ImageAccess access_;
};

struct SampleForm {
  spv::Op implicit;
  spv::Op with_level;
  bool has_reference = false;
  bool is_projective = false;
};

// The sparse projective forms are reserved.
constexpr std::array<SampleForm, 6> kSampleForms = {{
    {spv::OpImageSampleImplicitLod, spv::OpImageSampleExplicitLod},
    {spv::OpImageSampleDrefImplicitLod, spv::OpImageSampleDrefExplicitLod, true},
    {spv::OpImageSampleProjImplicitLod, spv::OpImageSampleProjExplicitLod, false, true},
    {spv::OpImageSampleProjDrefImplicitLod, spv::OpImageSampleProjDrefExplicitLod, true, true},
    {spv::OpImageSparseSampleImplicitLod, spv::OpImageSparseSampleExplicitLod},
    {spv::OpImageSparseSampleDrefImplicitLod, spv::OpImageSparseSampleDrefExplicitLod, true},
}};

bool decode_sample(Decoder& decoder) {
  for (const SampleForm& form : kSampleForms) {
    if (!is_one_of(decoder.source.opcode, {form.implicit, form.with_level})) continue;
    ImageDecoder(decoder).decode_sample(form.has_reference, form.is_projective);
    return true;
  }
  return false;
}

}  // namespace

Memory& image_of(const Op& op, const Invocation& self) {
  self.require(op, self.cells[op.a].mark, "an image");
  return self.machine.memory_at(self.cells[op.a].bits);
}

uint32_t axis_count(const ImageAccess& access) {
  if (access.dim == spv::Dim1D || access.dim == spv::DimBuffer) return 1;
  return access.dim == spv::Dim3D ? 3 : 2;
}

bool has_implicit_level(Word opcode) {
  return std::ranges::any_of(kSampleForms, [&](const SampleForm& form) { return form.implicit == to_opcode(opcode); });
}

Texel read_texel(Memory& image, const TexelPlace& place, uint32_t level, const Op& op, Invocation& self) {
  const TexelFormat format = texel_format(image.image->format);
  const uint32_t offset = texel_offset(*image.image, place, level);
  const Mark mark = record_accesses(image, bytes_around(offset, 0, format.bytes() * 8), Access::Read,
                                    access_of(op, self).sharing, op, self);
  Texel texel = {Cell(), Cell(), Cell(), Cell{format.is_integer() ? 1 : std::bit_cast<Word>(1.0F)}};
  for_each_channel(format, [&](uint32_t channel, uint32_t bit, uint32_t width) {
    Cell stored = read_scalar(image, bytes_around(offset, bit, width), op.origin);
    stored.bits = stored.bits >> bit % 8 & width_mask(width);
    texel[channel] = depending_on(unpacked(format.kind, width, stored), mark);
  });
  return texel;
}

const Op* give_texel(const Op& op, Invocation& self, const Texel& texel, Mark mark) {
  for (uint32_t index = 0; index < op.count; ++index) {
    Cell cell = texel[index];
    if (op.variant != 0 && op.width != 32) cell = converted(Real(cell, 32), op.width).cell(op.origin);
    cell.bits &= width_mask(op.width);
    self.cells[op.result + index] = depending_on(cell, mark);
  }
  return &op + 1;
}

bool decode_image(Decoder& decoder) {
  const Source& source = decoder.source;
  switch (source.opcode) {
    case spv::OpSampledImage:
      decoder.emit(join_image_and_sampler, 2);
      return true;
    case spv::OpImage:
      decoder.emit(drop_sampler, 1);
      return true;
    case spv::OpImageFetch:
    case spv::OpImageRead:
    case spv::OpImageSparseFetch:
    case spv::OpImageSparseRead:
      ImageDecoder(decoder).decode_fetch();
      return true;
    case spv::OpImageGather:
    case spv::OpImageSparseGather:
      ImageDecoder(decoder).decode_gather(/*has_reference=*/false);
      return true;
    case spv::OpImageDrefGather:
    case spv::OpImageSparseDrefGather:
      ImageDecoder(decoder).decode_gather(/*has_reference=*/true);
      return true;
    case spv::OpImageWrite:
      ImageDecoder(decoder).decode_write();
      return true;
    case spv::OpImageTexelPointer:
      ImageDecoder(decoder).decode_texel_pointer();
      return true;
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod:
      ImageDecoder(decoder).decode_query(reading<query_size>);
      return true;
    case spv::OpImageQueryLevels:
      ImageDecoder(decoder).decode_query(reading<query_levels>);
      return true;
    case spv::OpImageQuerySamples:
      ImageDecoder(decoder).decode_query(reading<query_samples>);
      return true;
    // Every image is resident.
    case spv::OpImageSparseTexelsResident:
      decoder.fix_result({1});
      return true;
    default:
      return decode_sample(decoder);
  }
}

}  // namespace morph::run::interpreter
