#include "run/interpreter/memory.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ir/constants.h"
#include "run/interpreter/real.h"

// Variables, loads and stores. A load has its pointer in a. A store has its pointer in a and its value in b.
namespace morph::run::interpreter {
namespace {

// Reading one scalar that nothing has set is an uninitialised read. Copying a composite with a gap in it is not yet
// one.
void note_scalar_read(Cell& cell) {
  if (is_undefined(cell.mark) && cause_of(cell.mark) == Cause::Unset) {
    cell.mark = undefined_mark(Cause::Uninitialised, payload_of(cell.mark));
  }
}

const Op* finish_load(const Op& op, Invocation& self, Mark pointer_mark) {
  const std::span loaded(self.cells + op.result, op.count);
  if (op.count == 1) note_scalar_read(loaded[0]);
  if (pointer_mark != 0) {
    for (Cell& cell : loaded) cell = depending_on(cell, pointer_mark);
  }
  return &op + 1;
}

const Op* load_fixed_scalar(const Op& op, Invocation& self) {
  note_scalar_read(self.cells[op.result] = self.cells[op.a]);
  return &op + 1;
}

const Op* load_own(const Op& op, Invocation& self) {
  const Cell pointer = self.cells[op.a];
  self.require(op, pointer.mark, "an address");
  for (uint32_t index = 0; index < op.count; ++index) self.cells[op.result + index] = self.cells[pointer.bits + index];
  return finish_load(op, self, pointer.mark);
}

const Op* store_own(const Op& op, Invocation& self) {
  const Cell pointer = self.cells[op.a];
  self.obey(op, pointer.mark, "an address");
  for (uint32_t index = 0; index < op.count; ++index) self.cells[pointer.bits + index] = self.cells[op.b + index];
  return &op + 1;
}

Cell* access_workgroup(const Op& op, Invocation& self, Access access) {
  Machine& machine = self.machine;
  const uint32_t first = checked_workgroup_cell(op, self, self.cells[op.a].bits, op.count);
  for (History& history : std::span(machine.workgroup_histories).subspan(first, op.count)) {
    record_access(history, access, machine.workgroup_clock, op, self);
  }
  return machine.workgroup_cells.data() + first;
}

const Op* load_workgroup(const Op& op, Invocation& self) {
  self.require(op, self.cells[op.a].mark, "an address");
  std::copy_n(access_workgroup(op, self, Access::Read), op.count, self.cells + op.result);
  return finish_load(op, self, self.cells[op.a].mark);
}

const Op* store_workgroup(const Op& op, Invocation& self) {
  self.obey(op, self.cells[op.a].mark, "an address");
  std::copy_n(self.cells + op.b, op.count, access_workgroup(op, self, Access::Write));
  return &op + 1;
}

// Visits each scalar's index, memory and place in it. The fields start at d.
template <typename Visit>
void access_buffer(const Op& op, Invocation& self, Access access, Visit visit) {
  const uint64_t pointer = self.cells[op.a].bits;
  for (uint32_t index = 0; index < op.count; ++index) {
    Field field = self.machine.program.fields[op.d + index];
    Memory& memory = checked_memory(op, self, pointer, field.offset + field.bytes);
    field.offset += offset_of(pointer);
    record_accesses(memory, field.offset, field.bytes, access, op, self);
    visit(index, memory, field);
  }
}

const Op* load_buffer(const Op& op, Invocation& self) {
  self.require(op, self.cells[op.a].mark, "an address");
  access_buffer(op, self, Access::Read, [&](uint32_t index, const Memory& memory, Field field) {
    self.cells[op.result + index] = read_scalar(memory, field, op.origin);
  });
  return finish_load(op, self, self.cells[op.a].mark);
}

const Op* store_buffer(const Op& op, Invocation& self) {
  if (self.is_helper) return &op + 1;
  self.obey_buffer_address(op, self.cells[op.a].mark);
  const bool is_partly_defined = has_defined_cell({self.cells + op.b, op.count});
  access_buffer(op, self, Access::Write, [&](uint32_t index, Memory& memory, Field field) {
    write_scalar(memory, field, self.cells[op.b + index], is_partly_defined, op, self);
  });
  return &op + 1;
}

const Op* reset_variable(const Op& op, Invocation& self) {
  std::fill_n(self.cells + op.result, op.count, Cell{0, 0, op.d});
  return &op + 1;
}

Id pointee_of(const Decoder& decoder, Id pointer) { return decoder.module.def(decoder.type_of(pointer))[1]; }

bool holds_relaxed(Decoder& decoder, Id pointer) {
  return decoder.info(pointer).is_relaxed || decoder.shape(pointee_of(decoder, pointer)).has_relaxed_member;
}

// `handlers` are by Space.
Op& emit_access(Decoder& decoder, Id pointer, const std::array<Handler, 3>& handlers) {
  const Space space = space_of(decoder, pointer);
  const uint32_t count = decoder.cell_count(pointee_of(decoder, pointer));
  return decoder.program.ops.emplace_back(Op{.run = handlers[static_cast<size_t>(space)],
                                             .a = decoder.cell_of(pointer),
                                             .d = space == Space::Buffer ? list_fields(decoder, pointer) : 0,
                                             .count = count,
                                             .origin = decoder.source.origin});
}

}  // namespace

Space space_of(const Decoder& decoder, Id pointer) {
  const Word storage_class = decoder.module.def(decoder.type_of(pointer))[0];
  switch (storage_class) {
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate:
    case spv::StorageClassInput:
    case spv::StorageClassOutput:
    case spv::StorageClassUniformConstant:
      return Space::Own;
    case spv::StorageClassWorkgroup:
      return Space::Workgroup;
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassPushConstant:
    case spv::StorageClassImage:
      return Space::Buffer;
    default:
      throw Lacking{enumerant_name("StorageClass", storage_class) + " memory"};
  }
}

Memory& checked_memory(const Op& op, const Invocation& self, uint64_t pointer, uint32_t bytes) {
  if (pointer / kMemoryStride >= self.machine.memories.size()) self.undefined_behaviour(op, "a null pointer is used");
  Memory& memory = self.machine.memory_at(pointer);
  if (uint64_t{offset_of(pointer)} + bytes <= memory.contents.bytes.size()) return memory;
  if (!memory.is_supplied)
    self.machine.stop(Status::Inconclusive, "the inputs lack the buffer that is used", op.origin);
  self.undefined_behaviour(op, "an out-of-range access to a buffer");
}

uint32_t checked_workgroup_cell(const Op& op, const Invocation& self, uint64_t pointer, uint32_t count) {
  if (pointer + count > self.machine.workgroup_cells.size()) {
    self.undefined_behaviour(op, "an out-of-range access to workgroup memory");
  }
  return offset_of(pointer);
}

std::span<History> histories_of(Memory& memory, uint32_t offset, uint32_t bytes) {
  if (!memory.histories) {
    const size_t count = (memory.contents.bytes.size() >> memory.granule) + 1;
    memory.histories.reset(static_cast<History*>(std::calloc(count, sizeof(History))));
    if (!memory.histories) throw Stop{Status::Inconclusive, "a buffer is too large to check for races"};
  }
  const uint32_t first = offset >> memory.granule;
  return {memory.histories.get() + first, ((offset + bytes - 1) >> memory.granule) - first + 1};
}

void record_accesses(Memory& memory, uint32_t offset, uint32_t bytes, Access access, const Op& op,
                     const Invocation& self) {
  if (!memory.is_writable || self.is_helper || self.machine.invocation_count == 1) return;
  for (History& history : histories_of(memory, offset, bytes)) {
    record_access(history, access, self.machine.buffer_clock, op, self);
  }
}

Cell read_scalar(const Memory& memory, Field field, uint32_t origin) {
  Cell cell;
  std::memcpy(&cell.bits, memory.contents.bytes.data() + field.offset, field.bytes);
  if (!memory.is_writable) return cell;
  const std::span certainty(memory.contents.certainty.data() + field.offset, field.bytes);
  const Certainty loosest = *std::ranges::max_element(certainty);
  if (loosest == Certainty::Undefined) cell.mark = undefined_mark(Cause::Unset, origin);
  if (loosest == Certainty::Inexact) {
    const bool is_signed_zero =
        field.is_float && certainty[0] == Certainty::Exact && (cell.bits & width_mask(field.bytes * 8U - 1)) == 0;
    cell.mark = is_signed_zero ? kSignOpen : kInexact;
  }
  return cell;
}

void write_scalar(Memory& memory, Field field, const Cell& cell, bool has_defined_neighbour, const Op& op,
                  const Invocation& self) {
  if (!memory.is_writable) self.undefined_behaviour(op, "a write to read-only memory");
  const Mark mark = field.is_float ? mark_of_bits(cell, field.bytes * 8U) : cell.mark;
  const std::span certainty(memory.contents.certainty.data() + field.offset, field.bytes);
  std::ranges::fill(certainty, self.machine.certainty_of(mark, has_defined_neighbour, op.origin));
  if ((mark & kSignOpen) != 0) certainty.back() = Certainty::Inexact;
  std::memcpy(memory.contents.bytes.data() + field.offset, &cell.bits, field.bytes);
}

void decode_own_variable(Decoder& decoder) {
  const Source& source = decoder.source;
  const Id pointee = pointee_of(decoder, source.id);
  if (decoder.shape(pointee).cells > kMaxCells) {
    return decoder.fix_result({0, 0, undefined_mark(Cause::NotModelled, source.origin)});
  }
  const uint32_t count = decoder.cell_count(pointee);
  const uint32_t first = decoder.allocate(count, {0, 0, undefined_mark(Cause::NotModelled, source.origin)});
  decoder.fix_result({first});
  decoder.info(source.id).fixed_target = first;
  if (source[1] != 0) {
    emit_store(decoder, source.id, decoder.cell_of(source[1]));
  } else if (source[0] != spv::StorageClassInput) {
    const Mark mark =
        undefined_mark(source[0] == spv::StorageClassOutput ? Cause::Unwritten : Cause::Unset, source.origin);
    decoder.program.ops.push_back(
        {.run = reset_variable, .result = first, .d = mark, .count = count, .origin = source.origin});
  }
}

void emit_load(Decoder& decoder, uint32_t to, Id pointer) {
  const Id pointee = pointee_of(decoder, pointer);
  const uint32_t fixed = decoder.info(pointer).fixed_target;
  if (fixed == 0) {
    emit_access(decoder, pointer, {load_own, load_workgroup, load_buffer}).result = to;
  } else if (decoder.cell_count(pointee) == 1) {
    decoder.program.ops.push_back(
        {.run = load_fixed_scalar, .result = to, .a = fixed, .origin = decoder.source.origin});
  } else {
    decoder.emit_copy(to, fixed, decoder.cell_count(pointee));
  }
  if (holds_relaxed(decoder, pointer)) decoder.emit_relax(to, pointee);
}

void emit_store(Decoder& decoder, Id pointer, uint32_t from) {
  const Id pointee = pointee_of(decoder, pointer);
  if (holds_relaxed(decoder, pointer)) from = decoder.relaxed_copy(from, pointee);
  if (const uint32_t fixed = decoder.info(pointer).fixed_target) {
    decoder.emit_copy(fixed, from, decoder.cell_count(pointee));
  } else {
    emit_access(decoder, pointer, {store_own, store_workgroup, store_buffer}).b = from;
  }
}

bool decode_memory(Decoder& decoder) {
  const Source& source = decoder.source;
  switch (source.opcode) {
    case spv::OpLoad:
      emit_load(decoder, source.result, source[0]);
      return true;
    case spv::OpStore:
      emit_store(decoder, source[0], decoder.cell_of(source[1]));
      return true;
    case spv::OpCopyMemory: {
      const uint32_t value = decoder.allocate(decoder.cell_count(pointee_of(decoder, source[1])));
      emit_load(decoder, value, source[1]);
      emit_store(decoder, source[0], value);
      return true;
    }
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
      decode_access_chain(decoder);
      return true;
    case spv::OpArrayLength:
      decode_array_length(decoder);
      return true;
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff:
      decode_pointer_comparison(decoder);
      return true;
    default:
      return false;
  }
}

}  // namespace morph::run::interpreter
