#include "run/interpreter/images.h"

#include <algorithm>
#include <array>
#include <bit>

#include "ir/constants.h"
#include "run/interpreter/channels.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/real.h"

// Image instructions, and access to single texels.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kCubeFaces = 6;

const ImageAccess& access_of(const Op& op, const Invocation& self) { return self.machine.program.image_accesses[op.d]; }

uint32_t texel_offset(const Image& image, const TexelPlace& place) {
  return static_cast<uint32_t>((place[2] * image.height + place[1]) * image.width + place[0]) *
         texel_format(image.format).bytes();
}

struct Addressed {
  TexelPlace place = {};
  // Of the operands.
  Mark mark = 0;
  bool is_inside = true;
};

Addressed address_texel(const Op& op, const Invocation& self, const Image& image) {
  const ImageAccess& access = access_of(op, self);
  const uint32_t axes = axis_count(access);
  const Cell& level = self.cells[access.level];
  Addressed texel{.mark = merged(self.cells[op.a].mark, level.mark), .is_inside = level.bits == 0};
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
  const TexelPlace size = {image.width, image.height, image.depth};
  for (size_t axis = 0; axis < 3; ++axis) texel.is_inside &= texel.place[axis] >= 0 && texel.place[axis] < size[axis];
  return texel;
}

Mark outside_mark(const Op& op, Mark operands) { return merged(operands, undefined_mark(Cause::Texel, op.origin)); }

const Op* fetch_texel(const Op& op, Invocation& self) {
  Memory& image = image_of(op, self);
  const Addressed texel = address_texel(op, self, *image.image);
  if (is_undefined(texel.mark)) return give_texel(op, self, {}, texel.mark);
  if (!texel.is_inside) return give_texel(op, self, {}, outside_mark(op, texel.mark));
  return give_texel(op, self, read_texel(image, texel.place, op, self), texel.mark);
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

// The value is in c, and has `count` components. A write outside the image has no effect.
const Op* write_texel(const Op& op, Invocation& self) {
  if (self.is_helper) return &op + 1;
  Memory& image = image_of(op, self);
  const Addressed texel = address_texel(op, self, *image.image);
  self.obey_buffer_address(op, texel.mark);
  if (!texel.is_inside) return &op + 1;
  if (!image.is_writable) self.undefined_behaviour(op, "a write to read-only memory");
  const TexelFormat format = texel_format(image.image->format);
  const uint32_t offset = texel_offset(*image.image, texel.place);
  record_accesses(image, offset, format.bytes(), Access::Write, op, self);
  Output& contents = image.contents;
  std::fill_n(contents.bytes.begin() + offset, format.bytes(), 0);
  std::fill_n(contents.certainty.begin() + offset, format.bytes(), Certainty::Exact);
  const bool is_partly_defined = has_defined_cell({self.cells + op.c, op.count});
  for_each_channel(format, [&](uint32_t channel, uint32_t bit, uint32_t width) {
    const Cell given =
        channel < op.count ? self.cells[op.c + channel] : Cell{0, 0, undefined_mark(Cause::Unset, op.origin)};
    const Cell stored = packed(format.kind, width, widened_component(given, format.kind, op.width));
    const Certainty certainty = self.machine.certainty_of(stored.mark, is_partly_defined, op.origin);
    const Field field = bytes_around(offset, bit, width);
    for (uint32_t byte = 0; byte < field.bytes; ++byte) {
      const bool holds_open_sign = stored.mark == kSignOpen && byte + 1 == field.bytes;
      contents.bytes[field.offset + byte] |= static_cast<uint8_t>(stored.bits << bit % 8 >> byte * 8);
      Certainty& known = contents.certainty[field.offset + byte];
      known = std::max(known, holds_open_sign ? Certainty::Inexact : certainty);
    }
  });
  return &op + 1;
}

const Op* point_at_texel(const Op& op, Invocation& self) {
  const Image& image = *image_of(op, self).image;
  const Addressed texel = address_texel(op, self, image);
  const uint64_t start = self.cells[op.a].bits - offset_of(self.cells[op.a].bits);
  self.cells[op.result] = texel.is_inside ? Cell{start + texel_offset(image, texel.place), 0, texel.mark}
                                          : Cell{0, 0, outside_mark(op, texel.mark)};
  return &op + 1;
}

const Op* query_size(const Op& op, Invocation& self) {
  const Image& image = *image_of(op, self).image;
  const ImageAccess& access = access_of(op, self);
  const Cell& level = self.cells[access.level];
  const Mark mark = merged(self.cells[op.a].mark, level.bits == 0 ? level.mark : outside_mark(op, level.mark));
  std::array<uint32_t, 3> size = {image.width, image.height, image.depth};
  if (access.is_layered)
    size[std::min(axis_count(access), 2U)] = image.depth / (access.dim == spv::DimCube ? kCubeFaces : 1);
  for (uint32_t axis = 0; axis < op.count; ++axis) self.cells[op.result + axis] = {size[axis], 0, mark};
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
    emit_read(sample_image);
  }

  void decode_gather(bool has_reference) {
    (has_reference ? access_.reference : access_.component) = decoder_.cell_of(source_[2]);
    read_optional_operands(3);
    emit_read(gather_image);
  }

  void decode_fetch() {
    read_optional_operands(2);
    emit_read(fetch_texel);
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
    emit(point_at_texel, 2).a = image;
  }

  void decode_size() {
    if (source_[1] != 0) access_.level = decoder_.cell_of(source_[1]);
    emit(query_size, 1);
  }

 private:
  // Each set bit takes its operands in turn. With one level, nothing that chooses a level matters to a sample.
  void read_optional_operands(size_t mask_operand) {
    const Word four_offsets = spv::ImageOperandsConstOffsetsMask | spv::ImageOperandsOffsetsMask;
    const Word without_operand = spv::ImageOperandsNonPrivateTexelMask | spv::ImageOperandsVolatileTexelMask |
                                 spv::ImageOperandsSignExtendMask | spv::ImageOperandsZeroExtendMask |
                                 spv::ImageOperandsNontemporalMask;
    size_t next = mask_operand + 1;
    for (Word mask = source_[mask_operand] & ~without_operand; mask != 0; mask &= mask - 1) {
      const Word bit = Word{1} << std::countr_zero(mask);
      const Id operand = source_[next];
      next += bit == spv::ImageOperandsGradMask ? 2 : 1;
      if (bit == spv::ImageOperandsLodMask || bit == spv::ImageOperandsSampleMask)
        access_.level = decoder_.cell_of(operand);
      if (bit == spv::ImageOperandsConstOffsetMask || bit == spv::ImageOperandsOffsetMask ||
          (bit & four_offsets) != 0) {
        access_.offset = decoder_.cell_of(operand);
        access_.offset_width = decoder_.shape_of(operand).width;
        access_.has_four_offsets = (bit & four_offsets) != 0;
      }
    }
  }

  Op& emit(Handler handler, uint32_t operand_count) {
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
    if (is_sparse) decoder_.program.cells[source_.result].mark = kInexact;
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

// The sampling opcodes come in runs of eight, in which bit 1 adds a reference and bit 2 a projection.
bool decode_sample(Decoder& decoder, Word first_opcode) {
  const Word form = decoder.source.opcode - first_opcode;
  if (form >= 8) return false;
  ImageDecoder(decoder).decode_sample((form & 2) != 0, (form & 4) != 0);
  return true;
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

Texel read_texel(Memory& image, const TexelPlace& place, const Op& op, const Invocation& self) {
  const TexelFormat format = texel_format(image.image->format);
  const uint32_t offset = texel_offset(*image.image, place);
  record_accesses(image, offset, format.bytes(), Access::Read, op, self);
  Texel texel = {Cell(), Cell(), Cell(), Cell{format.is_integer() ? 1 : std::bit_cast<Word>(1.0F)}};
  for_each_channel(format, [&](uint32_t channel, uint32_t bit, uint32_t width) {
    Cell stored = read_scalar(image, bytes_around(offset, bit, width), op.origin);
    stored.bits = stored.bits >> bit % 8 & width_mask(width);
    texel[channel] = unpacked(format.kind, width, stored);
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
      decoder.emit_copy(source.result, decoder.cell_of(source[0]), 1);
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
      ImageDecoder(decoder).decode_size();
      return true;
    // Every image has one level, and is resident.
    case spv::OpImageQueryLevels:
    case spv::OpImageSparseTexelsResident:
      decoder.fix_result({1});
      return true;
    // Vulkan has no multisampled image with one sample, so a driver's has more.
    case spv::OpImageQuerySamples:
      decoder.fix_result({1, 0, kInexact});
      return true;
    default:
      return decode_sample(decoder, spv::OpImageSampleImplicitLod) ||
             decode_sample(decoder, spv::OpImageSparseSampleImplicitLod);
  }
}

}  // namespace morph::run::interpreter
