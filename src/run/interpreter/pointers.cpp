#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/openness.h"
#include "run/interpreter/uniformity.h"

// Access chains, and the explicit layout of buffers.
namespace morph::run::interpreter {
namespace {

// The padding after the last element need not be in the buffer.
uint64_t length_in_buffer(const Op& op, const Invocation& self, uint64_t pointer, uint64_t stride) {
  const size_t size = supplied_memory(op, self, pointer).contents.bytes.size();
  return (size - std::min<size_t>(size, offset_of(pointer)) + stride - 1) / stride;
}

// Gives the mark of the pointer after the step.
Mark take_step(const Op& op, Invocation& self, const ChainStep& step, Cell& pointer) {
  const Cell& cell = self.cells[step.index];
  if (self.is_poisoned_by(op, cell.mark, "an index")) return merged(cell.mark);
  const int64_t index = sign_extend(cell.bits, step.index_width);
  const uint64_t start = pointer.bits + step.offset;
  pointer.bits = start + static_cast<uint64_t>(index) * step.stride;
  if (step.limit == ChainStep::Limit::None) return merged(pointer.mark, cell.mark);
  if (step.limit == ChainStep::Limit::SameMemory) {
    if ((start ^ pointer.bits) >= kMemoryStride) return self.fault(op, Cause::Index, "an out-of-range element");
    return merged(pointer.mark, cell.mark);
  }
  const bool is_sized = step.limit == ChainStep::Limit::Length;
  const uint64_t length = is_sized ? step.length : length_in_buffer(op, self, start, step.stride);
  if (static_cast<uint64_t>(index) >= length) {
    return self.fault(op, is_sized || index < 0 ? Cause::Index : Cause::BufferEnd,
                      fmt::format("an out-of-range index ({} for a length of {})", index, length));
  }
  if (pointer.mark != 0 || cell.mark == 0) return pointer.mark;
  // The columns of a row-major matrix reach further than their stride.
  const uint64_t end = start + (length - 1) * step.stride + std::max(step.stride, uint64_t{step.reach});
  return pointer_within(self.machine, {start, end}, cause_of(merged(cell.mark)));
}

// The steps are b up to c, and d is the offset after them.
const Op* follow_chain(const Op& op, Invocation& self) {
  Cell pointer = self.cells[op.a];
  for (uint32_t at = op.b; at < op.c && !is_undefined(pointer.mark); ++at) {
    pointer.mark = take_step(op, self, self.machine.program.steps[at], pointer);
  }
  pointer.bits += op.d;
  self.cells[op.result] = pointer;
  return &op + 1;
}

// b is the array's offset and c its stride.
const Op* array_length(const Op& op, Invocation& self) {
  const Cell pointer = self.cells[op.a];
  Cell& length = self.cells[op.result] = {0, 0, merged(pointer.mark)};
  if (self.is_poisoned_by(op, pointer.mark, "an address")) return &op + 1;
  const size_t size = checked_memory(op, self, pointer.bits, std::max(op.b, 1U)).contents.bytes.size();
  length.bits = (size - offset_of(pointer.bits) - op.b) / op.c;
  return &op + 1;
}

// c is the stride of OpPtrDiff.
const Op* compare_pointers(const Op& op, Invocation& self) {
  const auto comparable = [](const Cell& pointer) {
    return is_undefined(pointer.mark) && cause_of(pointer.mark) == Cause::NullPointer ? Cell{~uint64_t{0}} : pointer;
  };
  const Cell a = comparable(self.cells[op.a]);
  const Cell b = comparable(self.cells[op.b]);
  const uint64_t bits = op.variant == spv::OpPtrDiff
                            ? static_cast<uint64_t>(static_cast<int64_t>(a.bits - b.bits) / op.c)
                            : static_cast<uint64_t>((a.bits == b.bits) == (op.variant == spv::OpPtrEqual));
  self.cells[op.result] = {bits & width_mask(op.width), 0, merged(a.mark, b.mark)};
  return &op + 1;
}

uint32_t array_stride(const Module& module, Id type) {
  const uint32_t stride = decoration(module, type, spv::DecorationArrayStride).value_or(0);
  if (stride == 0) throw Lacking{"a stride for an array"};
  return stride;
}

uint32_t member_offset(const Module& module, Id structure, uint32_t member) {
  const auto offset = member_decoration(module, structure, member, spv::DecorationOffset);
  if (!offset) throw Lacking{"an offset for a member"};
  return *offset;
}

MatrixLayout member_layout(const Module& module, Id structure, uint32_t member) {
  return {member_decoration(module, structure, member, spv::DecorationMatrixStride).value_or(0),
          member_decoration(module, structure, member, spv::DecorationRowMajor).has_value()};
}

// The bytes between the parts of a vector, a matrix or an array.
uint32_t part_stride(Decoder& decoder, Inst type, MatrixLayout layout) {
  if (!type.is(spv::OpTypeVector, spv::OpTypeMatrix)) return array_stride(decoder.module, type.id());
  if (type.is(spv::OpTypeMatrix) && layout.stride == 0) throw Lacking{"a stride for a matrix"};
  const bool uses_matrix_stride = type.is(spv::OpTypeMatrix) != layout.is_row_major && layout.stride != 0;
  return uses_matrix_stride ? layout.stride : decoder.shape(type.id()).width / 8U;
}

void add_fields(Decoder& decoder, Id type_id, uint32_t offset, MatrixLayout layout) {
  const Module& module = decoder.module;
  const Inst type = module.def(type_id);
  const Shape shape = decoder.shape(type_id);
  if (type.is(spv::OpTypeStruct)) {
    for (uint32_t member = 0; member < type.size(); ++member) {
      add_fields(decoder, type[member], offset + member_offset(module, type_id, member),
                 member_layout(module, type_id, member));
    }
  } else if (shape.length != 0) {
    const uint32_t stride = part_stride(decoder, type, layout);
    for (uint32_t index = 0; index < shape.length; ++index)
      add_fields(decoder, type[0], offset + index * stride, layout);
  } else {
    if (shape.width < 8) throw Lacking{"a layout for booleans"};
    decoder.program.fields.push_back({offset, static_cast<uint8_t>(shape.width / 8), shape.kind == ScalarKind::Float});
    allow_for_width(decoder, shape.width / 8U);
  }
}

// What OpPtrAccessChain and OpPtrDiff count in.
uint32_t element_stride(Decoder& decoder, Id pointer) {
  const Id type = decoder.type_of(pointer);
  const Space space = space_of(decoder, pointer);
  if (space == Space::Own) throw Lacking{"arithmetic on a pointer to an invocation's own memory"};
  return space == Space::Buffer ? array_stride(decoder.module, type)
                                : std::max(decoder.cell_count(decoder.module.def(type)[1]), 1U);
}

class ChainDecoder {
 public:
  ChainDecoder(Decoder& decoder, Id base, Id type)
      : decoder_(decoder),
        steps_(decoder.program.steps),
        base_(base),
        pointer_(decoder.info(base)),
        type_(decoder.module.def(type)),
        is_explicit_(space_of(decoder, base) == Space::Buffer),
        is_address_(is_device_address(decoder, base)),
        first_step_(static_cast<uint32_t>(steps_.size())) {}

  void add_element(Id index) {
    add_step(index, element_stride(decoder_, base_), 0,
             is_address_ ? ChainStep::Limit::None : ChainStep::Limit::SameMemory);
  }

  void add_index(Id index) {
    const std::optional<uint64_t> known = decoder_.known_bits(index);
    if (type_.is(spv::OpTypeStruct)) return add_member(offset_of(known.value_or(0)));
    if (const uint32_t descriptors = std::exchange(pointer_.descriptors, 0)) {
      add_step(index, is_explicit_ ? kMemoryStride : 1, descriptors, ChainStep::Limit::Length);
    } else {
      const uint32_t stride =
          is_explicit_ ? part_stride(decoder_, type_, pointer_.matrix) : decoder_.cell_count(type_[0]);
      const uint32_t length = decoder_.shape(type_.id()).length;
      if (known && *known < length) {
        offset_ += *known * stride;
      } else {
        const bool is_runtime = is_explicit_ && type_.is(spv::OpTypeRuntimeArray);
        const ChainStep::Limit end = is_address_ ? ChainStep::Limit::None : ChainStep::Limit::EndOfBuffer;
        add_step(index, stride, length, is_runtime ? end : ChainStep::Limit::Length);
        if (type_.is(spv::OpTypeMatrix) && pointer_.matrix.is_row_major) {
          steps_.back().reach = decoder_.shape(type_[0]).length * pointer_.matrix.stride;
        }
        pointer_.has_chosen_item |= type_.is(spv::OpTypeArray);
      }
    }
    type_ = type_.def(0);
  }

  void finish() {
    IdInfo& result = decoder_.info(decoder_.source.id);
    result.matrix = pointer_.matrix;
    result.descriptors = pointer_.descriptors;
    result.is_relaxed |= pointer_.is_relaxed;
    result.has_chosen_item = pointer_.has_chosen_item;
    if (pointer_.fixed_target != 0 && first_step_ == steps_.size()) {
      result.fixed_target = pointer_.fixed_target + offset_of(offset_);
      return decoder_.fix_result({result.fixed_target});
    }
    if (offset_ >= kMemoryStride) throw Lacking{"offsets this large"};
    const uint32_t base = decoder_.cell_of(base_);
    Op& op = decoder_.emit(follow_chain);
    op.a = base;
    op.b = first_step_;
    op.c = static_cast<uint32_t>(steps_.size());
    op.d = offset_of(offset_);
  }

 private:
  void add_member(uint32_t member) {
    const Module& module = decoder_.module;
    if (member >= type_.size()) throw Lacking{"a member that is out of range"};
    offset_ += is_explicit_ ? member_offset(module, type_.id(), member) : decoder_.member(type_.id(), member).offset;
    if (is_explicit_) pointer_.matrix = member_layout(module, type_.id(), member);
    if (decoder_.info(type_.id()).is_relaxed) {
      pointer_.is_relaxed |= member_decoration(module, type_.id(), member, spv::DecorationRelaxedPrecision).has_value();
    }
    type_ = type_.def(member);
  }

  void add_step(Id index, uint64_t stride, uint32_t length, ChainStep::Limit limit) {
    if (offset_ >= kMemoryStride) throw Lacking{"offsets this large"};
    steps_.push_back(
        {std::exchange(offset_, 0), stride, decoder_.cell_of(index), length, decoder_.shape_of(index).width, limit});
  }

  Decoder& decoder_;
  std::vector<ChainStep>& steps_;
  Id base_;
  IdInfo pointer_;
  Inst type_;
  bool is_explicit_;
  bool is_address_;
  uint32_t first_step_;
  uint64_t offset_ = 0;
};

}  // namespace

void allow_for_width(Decoder& decoder, uint32_t bytes) {
  if (bytes >= sizeof(Word)) return;
  for (Memory& memory : decoder.machine.memories) {
    if (memory.image == nullptr)
      memory.granule = std::min(memory.granule, static_cast<uint32_t>(std::countr_zero(bytes)));
  }
}

Extent member_extent(Type block, uint32_t member) {
  const auto offset_at = [&](uint32_t index) {
    return member_decoration(block.module(), block.id(), index, spv::DecorationOffset).value_or(0);
  };
  Extent extent{offset_at(member), kMemoryStride};
  for (uint32_t other = 0; other < block.size(); ++other) {
    if (offset_at(other) > extent.begin) extent.end = std::min<uint64_t>(extent.end, offset_at(other));
  }
  return extent;
}

uint32_t list_fields(Decoder& decoder, Id pointer) {
  const auto first = static_cast<uint32_t>(decoder.program.fields.size());
  if (first > kMaxCells) throw Lacking{"the room for this much data"};
  add_fields(decoder, pointee_of(decoder, pointer), 0, decoder.info(pointer).matrix);
  return first;
}

void decode_access_chain(Decoder& decoder) {
  const Source& source = decoder.source;
  const bool is_untyped = is_untyped_chain(source.opcode);
  size_t operand = is_untyped ? 1 : 0;
  const Id base = source[operand++];
  if (is_untyped && space_of(decoder, base) != Space::Buffer) throw Lacking{"untyped pointers outside buffers"};
  ChainDecoder chain(decoder, base, is_untyped ? source[0] : pointee_of(decoder, base));
  if (is_one_of(source.opcode, {spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain, kUntypedPtrAccessChain,
                                kUntypedInBoundsPtrAccessChain})) {
    chain.add_element(source[operand++]);
  }
  for (; operand < source.operands.size(); ++operand) chain.add_index(source[operand]);
  chain.finish();
}

void decode_array_length(Decoder& decoder) {
  Source& source = decoder.source;
  const bool is_untyped = source.opcode == kUntypedArrayLength;
  const Type block = is_untyped ? decoder.module.type(source[0]) : decoder.module.type_of(source[0]).pointee();
  if (is_untyped) source.operands.erase(source.operands.begin());
  if (space_of(decoder, source[0]) != Space::Buffer) throw Lacking{"runtime arrays outside buffers"};
  const uint32_t offset = member_offset(decoder.module, block.id(), source[1]);
  const uint32_t stride = array_stride(decoder.module, block[source[1]]);
  emit_uniformity_check(decoder, source[0], decoder.cell_of(source[0]));
  Op& op = decoder.emit(array_length, 1);
  op.b = offset;
  op.c = stride;
}

void decode_pointer_comparison(Decoder& decoder) {
  const uint32_t stride = decoder.source.opcode == spv::OpPtrDiff ? element_stride(decoder, decoder.source[0]) : 0;
  Op& op = decoder.emit(compare_pointers, 2);
  op.c = stride;
  op.variant = static_cast<uint16_t>(decoder.source.opcode);
}

}  // namespace morph::run::interpreter
