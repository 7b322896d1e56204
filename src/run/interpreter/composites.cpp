#include <fmt/format.h>

#include <algorithm>

#include "ir/constants.h"
#include "run/interpreter/cooperative_matrices.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/real.h"

// Instructions that only move scalars about.
namespace morph::run::interpreter {
namespace {

constexpr Word kUndefinedComponent = 0xffffffff;
// Of SPV_EXT_replicated_composites, which the oldest headers that we build with lack.
constexpr Word kConstantReplicate = 4461;
constexpr Word kSpecConstantReplicate = 4462;
constexpr Word kConstructReplicate = 4463;

// The variant is 1 if each cell has a condition of its own, and d is 1 for floats.
const Op* select_cells(const Op& op, Invocation& self) {
  for (uint32_t index = 0; index < op.count; ++index) {
    const Cell& condition = self.cells[op.a + index * op.variant];
    const Cell& chosen = self.cells[(condition.bits != 0 ? op.b : op.c) + index];
    const Cell& other = self.cells[(condition.bits != 0 ? op.c : op.b) + index];
    const bool is_no_choice = chosen.bits == other.bits && ((chosen.mark | other.mark) & (kDoubtful | kSignOpen)) == 0;
    Cell result = is_no_choice ? chosen : depending_on(chosen, condition.mark);
    if (op.d != 0 && is_inexact(condition.mark) && !is_no_choice && !is_undefined(chosen.mark)) {
      result = decided(Real(chosen, op.width), Real(other, op.width), condition.mark).cell(op.origin);
      result.bits = chosen.bits;
      // The wider bounds no longer show their cause.
      self.machine.trace.has_flow_on_bits |= cause_of(condition.mark) == Cause::Bits;
    }
    self.cells[op.result + index] = result;
  }
  return &op + 1;
}

Mark mark_of_lane(const Op& op, const Invocation& self, const Cell& index, uint32_t lanes) {
  if (self.is_poisoned_by(op, index.mark, "an index") || index.bits < lanes) return merged(index.mark);
  return self.fault(op, Cause::Index, fmt::format("an out-of-range index ({} for a length of {})", index.bits, lanes));
}

const Op* extract_dynamic(const Op& op, Invocation& self) {
  const Cell& index = self.cells[op.b];
  const Mark mark = mark_of_lane(op, self, index, op.variant);
  self.cells[op.result] = depending_on(self.cells[op.a + index.bits % op.variant], mark);
  return &op + 1;
}

const Op* insert_dynamic(const Op& op, Invocation& self) {
  const Cell& index = self.cells[op.c];
  const Mark mark = mark_of_lane(op, self, index, op.count);
  for (uint32_t lane = 0; lane < op.count; ++lane) {
    self.cells[op.result + lane] = depending_on(self.cells[lane == index.bits ? op.b : op.a + lane], mark);
  }
  return &op + 1;
}

constexpr uint16_t kFromFloat = 1;
constexpr uint16_t kToFloat = 2;
// The error of the bits of a zero whose sign is open. No other is this small.
constexpr float kErrorOfSign = std::numeric_limits<float>::denorm_min();

// The bits of a float keep its bounds.
Cell reinterpreted_whole(const Op& op, Cell cell) {
  if ((op.variant & kToFloat) != 0 && cell.bound == kErrorOfSign) return {cell.bits, 0, kSignOpen};
  if (is_doubtful(cell.mark)) return is_undefined(cell.mark) ? Cell{cell.bits, 0, merged(cell.mark)} : cell;
  if (op.variant == 0) return cell;
  const Mark mark = mark_of_bits(cell, op.width);
  if (mark != kSignOpen) return {cell.bits, 0, mark};
  if (op.variant != kFromFloat) return {cell.bits, 0, cell.mark & kSignOpen};
  return {cell.bits, kErrorOfSign, inexact_mark(Cause::Rounding)};
}

const Op* reinterpret(const Op& op, Invocation& self) {
  if (op.width == op.operand_width) {
    for (uint32_t index = 0; index < op.count; ++index) {
      self.cells[op.result + index] = reinterpreted_whole(op, self.cells[op.a + index]);
    }
    return &op + 1;
  }
  const uint32_t piece = std::min(op.width, op.operand_width);
  for (uint32_t index = 0; index < op.count; ++index) {
    Cell result;
    for (uint32_t filled = 0; filled < op.width; filled += piece) {
      const uint32_t bit = index * op.width + filled;
      const Cell& from = self.cells[op.a + bit / op.operand_width];
      const Mark mark = (op.variant & kFromFloat) != 0 ? mark_of_bits(from, op.operand_width) : from.mark;
      result.bits |= (from.bits >> bit % op.operand_width & width_mask(piece)) << filled;
      result.mark = merged(result.mark, mark == kSignOpen ? inexact_mark(Cause::Bits) : mark);
    }
    if ((op.variant & kToFloat) != 0 && is_fragile(result.bits, op.width))
      result.mark = merged(result.mark, inexact_mark(Cause::Precision));
    self.cells[op.result + index] = result;
  }
  return &op + 1;
}

void decode_replicate(Decoder& decoder) {
  const Source& source = decoder.source;
  const uint32_t count = decoder.cell_count(decoder.type_of(source[0]));
  for (uint32_t next = 0; count != 0 && next < decoder.cell_count(source.type); next += count) {
    decoder.emit_copy(source.result + next, decoder.cell_of(source[0]), count);
  }
}

void decode_construct(Decoder& decoder) {
  if (decoder.module.def(decoder.source.type).is(kMatrixType)) return decode_replicate(decoder);
  uint32_t next = decoder.source.result;
  for (const Id part : decoder.source.operands) {
    const uint32_t count = decoder.cell_count(decoder.type_of(part));
    // A specialised array's length need not be the number of parts given.
    if (next + count > decoder.source.result + decoder.cell_count(decoder.source.type))
      throw Lacking{"room for a part"};
    decoder.emit_copy(next, decoder.cell_of(part), count);
    next += count;
  }
}

void decode_shuffle(Decoder& decoder) {
  const Source& source = decoder.source;
  const uint32_t first_lanes = decoder.cell_count(decoder.type_of(source[0]));
  for (uint32_t lane = 0; lane + 2 < source.operands.size(); ++lane) {
    const Word component = source[lane + 2];
    if (component == kUndefinedComponent) {
      decoder.program.cells[source.result + lane].mark = undefined_mark(Cause::Unset, source.origin);
    } else {
      const bool is_first = component < first_lanes;
      const uint32_t vector = decoder.cell_of(source[is_first ? 0 : 1]);
      decoder.emit_copy(source.result + lane, vector + component - (is_first ? 0 : first_lanes), 1);
    }
  }
}

void decode_transpose(Decoder& decoder) {
  const Source& source = decoder.source;
  const uint32_t columns = decoder.shape(source.type).length;
  const uint32_t rows = decoder.cell_count(source.type) / columns;
  for (uint32_t index = 0; index < columns * rows; ++index) {
    decoder.emit_copy(source.result + index, decoder.cell_of(source[0]) + index % rows * columns + index / rows, 1);
  }
}

void decode_copy(Decoder& decoder) {
  const Source& source = decoder.source;
  decoder.emit_copy(source.result, decoder.cell_of(source[0]), decoder.cell_count(source.type));
  if (source.id == 0 || !decoder.module.def(source.type).is(spv::OpTypePointer, kUntypedPointerType)) return;
  IdInfo& copy = decoder.info(source.id);
  const IdInfo& original = decoder.info(source[0]);
  copy.fixed_target = original.fixed_target;
  copy.descriptors = original.descriptors;
  copy.matrix = original.matrix;
  copy.is_relaxed = original.is_relaxed;
  copy.has_chosen_item = original.has_chosen_item;
}

uint16_t floats_among(Shape from, Shape to) {
  return static_cast<uint16_t>((from.kind == ScalarKind::Float ? kFromFloat : 0) |
                               (to.kind == ScalarKind::Float ? kToFloat : 0));
}

// Only a pointer into a buffer counts in bytes, whatever it points at.
void decode_bitcast(Decoder& decoder) {
  const Source& source = decoder.source;
  const bool is_pointer = storage_class_of(decoder.module.def(source[0])) != spv::StorageClassMax;
  if (is_pointer && space_of(decoder, source[0]) != Space::Buffer) throw Lacking{"casts of logical pointers"};
  decoder.emit(reinterpret, 1).variant = floats_among(decoder.shape_of(source[0]), decoder.shape(source.type));
}

}  // namespace

void emit_reinterpret(Decoder& decoder, uint32_t to, Shape shape, uint32_t from, Shape from_shape) {
  decoder.program.ops.push_back({.run = reinterpret,
                                 .result = to,
                                 .a = from,
                                 .count = shape.cells,
                                 .origin = decoder.source.origin,
                                 .width = shape.width,
                                 .operand_width = from_shape.width,
                                 .variant = floats_among(from_shape, shape)});
}

bool decode_composite(Decoder& decoder) {
  const Source& source = decoder.source;
  const std::span<const Word> operands = source.operands;
  switch (source.opcode) {
    case spv::OpUndef: {
      const Cause cause = decoder.cell_count(source.type) == 1 ? Cause::Undef : Cause::Unset;
      decoder.fix_result({0, 0, undefined_mark(cause, source.origin)});
      return true;
    }
    case spv::OpCopyObject:
    case spv::OpCopyLogical:
      decode_copy(decoder);
      return true;
    case spv::OpCompositeConstruct:
      decode_construct(decoder);
      return true;
    case kConstantReplicate:
    case kSpecConstantReplicate:
    case kConstructReplicate:
      decode_replicate(decoder);
      return true;
    case spv::OpCompositeExtract: {
      const Part part = decoder.part(decoder.type_of(source[0]), operands.subspan(1));
      decoder.emit_copy(source.result, decoder.cell_of(source[0]) + part.offset, decoder.cell_count(part.type));
      return true;
    }
    case spv::OpCompositeInsert: {
      const Part part = decoder.part(source.type, operands.subspan(2));
      decoder.emit_copy(source.result, decoder.cell_of(source[1]), decoder.cell_count(source.type));
      decoder.emit_copy(source.result + part.offset, decoder.cell_of(source[0]), decoder.cell_count(part.type));
      return true;
    }
    case spv::OpVectorShuffle:
      decode_shuffle(decoder);
      return true;
    case spv::OpTranspose:
      decode_transpose(decoder);
      return true;
    case spv::OpVectorExtractDynamic:
      decoder.emit(extract_dynamic, 2).variant = static_cast<uint16_t>(decoder.shape_of(source[0]).length);
      return true;
    case spv::OpVectorInsertDynamic:
      decoder.emit(insert_dynamic, 3);
      return true;
    case spv::OpSelect:
      decoder.emit(select_cells, 3).variant = decoder.shape_of(source[0]).length != 0 ? 1 : 0;
      decoder.program.ops.back().d = decoder.shape(source.type).kind == ScalarKind::Float ? 1 : 0;
      return true;
    case spv::OpBitcast:
      decode_bitcast(decoder);
      return true;
    default:
      return false;
  }
}

}  // namespace morph::run::interpreter
