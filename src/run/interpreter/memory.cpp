#include "run/interpreter/memory.h"

#include <algorithm>
#include <array>
#include <bit>

#include "run/interpreter/openness.h"
#include "run/interpreter/uniformity.h"

// Variables, loads and stores. A load has its pointer in a. A store has its pointer in a and its value in b. The
// variant of either is its Sharing.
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

const Op* load_poison(const Op& op, Invocation& self, Mark mark) {
  std::fill_n(self.cells + op.result, op.count, Cell{0, 0, mark});
  return &op + 1;
}

const Op* load_own(const Op& op, Invocation& self) {
  const Cell pointer = self.cells[op.a];
  if (self.is_poisoned_by(op, pointer.mark, "an address")) return load_poison(op, self, pointer.mark);
  for (uint32_t index = 0; index < op.count; ++index) self.cells[op.result + index] = self.cells[pointer.bits + index];
  return finish_load(op, self, pointer.mark);
}

const Op* store_own(const Op& op, Invocation& self) {
  const Cell pointer = self.cells[op.a];
  obey_address(op, self, Space::Own, pointer.mark);
  for (uint32_t index = 0; index < op.count; ++index) {
    self.cells[pointer.bits + index] = depending_on(self.cells[op.b + index], pointer.mark);
  }
  return &op + 1;
}

// d is the Domain.
uint32_t access_workgroup(const Op& op, Invocation& self, Access access) {
  Machine& machine = self.machine;
  const uint32_t first = checked_workgroup_cell(op, self, self.cells[op.a].bits, op.count);
  const auto domain = static_cast<Domain>(op.d);
  const bool is_declared = machine.program.has_vulkan_memory_model && domain == Domain::Workgroup;
  const Sharing sharing = is_declared ? static_cast<Sharing>(op.variant) : Sharing::Coherent;
  for (History& history : std::span(machine.workgroup_histories).subspan(first, op.count)) {
    record_access(history, {access, domain, sharing}, op, self);
  }
  return first;
}

const Op* load_workgroup(const Op& op, Invocation& self) {
  const Mark pointer = self.cells[op.a].mark;
  if (self.is_poisoned_by(op, pointer, "an address")) return load_poison(op, self, pointer);
  const uint32_t first = access_workgroup(op, self, Access::Read);
  for (uint32_t index = 0; index < op.count; ++index) {
    self.cells[op.result + index] = read_workgroup_cell(self.machine, first + index);
  }
  return finish_load(op, self, pointer);
}

const Op* store_workgroup(const Op& op, Invocation& self) {
  obey_address(op, self, Space::Workgroup, self.cells[op.a].mark);
  const uint32_t first = access_workgroup(op, self, Access::Write);
  std::copy_n(self.cells + op.b, op.count, self.machine.workgroup_cells.data() + first);
  return &op + 1;
}

const Op* store_shared_output(const Op& op, Invocation& self) {
  Machine& machine = self.machine;
  if (!self.may_write_shared_outputs) machine.stop(Cause::Protocol, op.origin, "a write before OpSetMeshOutputsEXT");
  obey_address(op, self, Space::Workgroup, self.cells[op.a].mark);
  const uint32_t first = checked_workgroup_cell(op, self, self.cells[op.a].bits, op.count);
  for (uint32_t index = 0; index < op.count; ++index) {
    const Cell& value = self.cells[op.b + index];
    Cell& held = machine.workgroup_cells[first + index];
    const bool is_same = held.bits == value.bits;
    History& history = machine.workgroup_histories[first + index];
    // Either write may come last, so the less certain stands.
    const bool keeps_held =
        is_doubtful(held.mark) && is_contended(history, {Access::AtomicWrite, Domain::Output}, self);
    record_output_write(history, is_same, op, self);
    if (!keeps_held) held = value;
  }
  return &op + 1;
}

// In a buffer, the fields start at d.
Field field_at(const Op& op, const Invocation& self, uint32_t index) {
  Field field = self.machine.program.fields[op.d + index];
  field.offset = offset_of(std::min<uint64_t>(uint64_t{field.offset} + offset_of(self.cells[op.a].bits), UINT32_MAX));
  return field;
}

bool holds(const Memory& memory, Field field) {
  return uint64_t{field.offset} + field.bytes <= memory.contents.bytes.size();
}

const Op* load_buffer(const Op& op, Invocation& self) {
  const Cell pointer = self.cells[op.a];
  if (self.is_poisoned_by(op, pointer.mark, "an address")) return load_poison(op, self, pointer.mark);
  for (uint32_t index = 0; index < op.count; ++index) {
    Memory& memory = supplied_memory(op, self, pointer.bits);
    const Field field = field_at(op, self, index);
    if (!holds(memory, field)) return load_poison(op, self, self.fault(op, Cause::BufferEnd));
    const Mark mark = record_accesses(memory, field, Access::Read, static_cast<Sharing>(op.variant), op, self);
    self.cells[op.result + index] = depending_on(read_scalar(memory, field, op.origin), mark);
  }
  return finish_load(op, self, pointer.mark);
}

const Op* store_buffer(const Op& op, Invocation& self) {
  if (self.is_helper) return &op + 1;
  obey_address(op, self, Space::Buffer, self.cells[op.a].mark);
  const bool is_partly_defined = has_defined_cell({self.cells + op.b, op.count});
  for (uint32_t index = 0; index < op.count; ++index) {
    Memory& memory = supplied_memory(op, self, self.cells[op.a].bits);
    const Field field = field_at(op, self, index);
    if (!holds(memory, field)) self.machine.stop(Cause::BufferEnd, op.origin);
    record_accesses(memory, field, Access::Write, static_cast<Sharing>(op.variant), op, self);
    write_scalar(memory, field, self.cells[op.b + index], is_partly_defined, op, self);
  }
  return &op + 1;
}

const Op* reset_variable(const Op& op, Invocation& self) {
  std::fill_n(self.cells + op.result, op.count, Cell{0, 0, op.d});
  return &op + 1;
}

bool holds_relaxed(Decoder& decoder, Id pointer) {
  return decoder.info(pointer).is_relaxed || decoder.shape(pointee_of(decoder, pointer)).has_relaxed_member;
}

bool is_output(const Decoder& decoder, Id pointer) {
  return decoder.module.type_of(pointer).storage_class() == spv::StorageClassOutput;
}

// `handlers` are by Space.
Op& emit_access(Decoder& decoder, Id pointer, MemoryOperands operands, const std::array<Handler, 3>& handlers) {
  const Space space = space_of(decoder, pointer);
  const uint32_t count = decoder.cell_count(pointee_of(decoder, pointer));
  const uint32_t target = cell_of_target(decoder, pointer, operands.alignment);
  if (space == Space::Buffer) emit_uniformity_check(decoder, pointer, target);
  const Domain domain = is_output(decoder, pointer) ? Domain::Output : Domain::Workgroup;
  return decoder.program.ops.emplace_back(
      Op{.run = handlers[static_cast<size_t>(space)],
         .a = target,
         .d = space == Space::Buffer ? list_fields(decoder, pointer) : static_cast<uint32_t>(domain),
         .count = count,
         .origin = decoder.source.origin,
         .variant = static_cast<uint16_t>(operands.sharing)});
}

bool is_given_by_pipeline(const Decoder& decoder, Word storage_class) {
  if (storage_class == spv::StorageClassHitAttributeKHR) {
    return decoder.program.stage->model != spv::ExecutionModelIntersectionKHR;
  }
  return storage_class == spv::StorageClassInput || storage_class == spv::StorageClassIncomingRayPayloadKHR ||
         storage_class == spv::StorageClassIncomingCallableDataKHR;
}

// The first memory operands are the target's, and the source's too unless others follow.
void decode_copy_memory(Decoder& decoder) {
  const Source& source = decoder.source;
  const Word with_parameter = spv::MemoryAccessAlignedMask | spv::MemoryAccessMakePointerAvailableMask |
                              spv::MemoryAccessMakePointerVisibleMask;
  const size_t second = 3 + static_cast<size_t>(std::popcount(source[2] & with_parameter));
  const uint32_t value = decoder.allocate(decoder.cell_count(pointee_of(decoder, source[1])));
  emit_load(decoder, value, source[1], memory_operands(source, second < source.operands.size() ? second : 2));
  emit_store(decoder, source[0], value, memory_operands(source, 2));
}

}  // namespace

Id pointee_of(const Decoder& decoder, Id pointer) {
  const Source& source = decoder.source;
  const Inst type = decoder.module.def(decoder.type_of(pointer));
  if (type.is(spv::OpTypePointer)) return type[1];
  if (source.opcode == spv::OpCopyMemory)
    return decoder.module.type_of(source[source[0] == pointer ? 1 : 0]).pointee().id();
  if (source.opcode == spv::OpStore) return decoder.type_of(source[1]);
  return source.opcode == spv::OpAtomicStore ? decoder.type_of(source[3]) : source.type;
}

void emit_run_access(Decoder& decoder, const RunAccess& access) {
  std::vector<Field>& fields = decoder.program.fields;
  const auto bytes = static_cast<uint8_t>(access.shape.width / 8);
  const Handler in_buffer = access.stores ? store_buffer : load_buffer;
  const Handler in_workgroup = access.stores ? store_workgroup : load_workgroup;
  decoder.program.ops.push_back(
      {.run = access.is_buffer ? in_buffer : in_workgroup,
       .result = access.values,
       .a = access.pointer,
       .b = access.values,
       .d = access.is_buffer ? offset_of(fields.size()) : static_cast<uint32_t>(Domain::Workgroup),
       .count = access.shape.cells,
       .origin = decoder.source.origin,
       .variant = static_cast<uint16_t>(access.sharing)});
  if (!access.is_buffer) return;
  allow_for_width(decoder, bytes);
  for (uint32_t index = 0; index < access.shape.cells; ++index) {
    fields.push_back({index * bytes, bytes, access.shape.kind == ScalarKind::Float});
  }
}

MemoryOperands memory_operands(const Source& source, size_t first) {
  const Word mask = source[first];
  const Word flushing = spv::MemoryAccessMakePointerAvailableMask | spv::MemoryAccessMakePointerVisibleMask;
  return {sharing_of((mask & spv::MemoryAccessNonPrivatePointerMask) != 0, (mask & flushing) != 0),
          (mask & spv::MemoryAccessAlignedMask) != 0 ? source[first + 1] : 1};
}

Space space_of(const Decoder& decoder, Id pointer) {
  const Word storage_class = decoder.module.def(decoder.type_of(pointer))[0];
  switch (storage_class) {
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate:
    case spv::StorageClassInput:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassRayPayloadKHR:
    case spv::StorageClassIncomingRayPayloadKHR:
    case spv::StorageClassCallableDataKHR:
    case spv::StorageClassIncomingCallableDataKHR:
    case spv::StorageClassHitAttributeKHR:
      return Space::Own;
    case spv::StorageClassOutput:
      return decoder.program.stage->has_arrayed_outputs ? Space::Workgroup : Space::Own;
    case spv::StorageClassWorkgroup:
      return decoder.program.has_workgroup_blocks ? Space::Buffer : Space::Workgroup;
    case spv::StorageClassTaskPayloadWorkgroupEXT:
      return Space::Workgroup;
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassPushConstant:
    case spv::StorageClassImage:
    case spv::StorageClassShaderRecordBufferKHR:
    case spv::StorageClassPhysicalStorageBuffer:
      return Space::Buffer;
    default:
      throw Lacking{enumerant_name("StorageClass", storage_class) + " memory"};
  }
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
  } else if (!is_given_by_pipeline(decoder, source[0])) {
    const Mark mark =
        undefined_mark(source[0] == spv::StorageClassOutput ? Cause::Unwritten : Cause::Unset, source.origin);
    decoder.program.ops.push_back(
        {.run = reset_variable, .result = first, .d = mark, .count = count, .origin = source.origin});
  }
}

void emit_load(Decoder& decoder, uint32_t to, Id pointer, MemoryOperands operands) {
  const Id pointee = pointee_of(decoder, pointer);
  const uint32_t fixed = decoder.info(pointer).fixed_target;
  if (fixed == 0) {
    emit_access(decoder, pointer, operands, {load_own, load_workgroup, load_buffer}).result = to;
  } else if (decoder.cell_count(pointee) == 1) {
    decoder.program.ops.push_back(
        {.run = load_fixed_scalar, .result = to, .a = fixed, .origin = decoder.source.origin});
  } else {
    decoder.emit_copy(to, fixed, decoder.cell_count(pointee));
  }
  if (holds_relaxed(decoder, pointer)) decoder.emit_relax(to, pointee);
}

void emit_store(Decoder& decoder, Id pointer, uint32_t from, MemoryOperands operands) {
  const Id pointee = pointee_of(decoder, pointer);
  if (holds_relaxed(decoder, pointer)) from = decoder.relaxed_copy(from, pointee);
  if (const uint32_t fixed = decoder.info(pointer).fixed_target) {
    decoder.emit_copy(fixed, from, decoder.cell_count(pointee));
  } else {
    const Handler store_shared = is_output(decoder, pointer) ? store_shared_output : store_workgroup;
    emit_access(decoder, pointer, operands, {store_own, store_shared, store_buffer}).b = from;
  }
}

bool decode_memory(Decoder& decoder) {
  const Source& source = decoder.source;
  switch (source.opcode) {
    case spv::OpLoad:
      emit_load(decoder, source.result, source[0], memory_operands(source, 1));
      return true;
    case spv::OpStore:
      emit_store(decoder, source[0], decoder.cell_of(source[1]), memory_operands(source, 2));
      return true;
    case spv::OpCopyMemory:
      decode_copy_memory(decoder);
      return true;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
    case kUntypedAccessChain:
    case kUntypedInBoundsAccessChain:
    case kUntypedPtrAccessChain:
    case kUntypedInBoundsPtrAccessChain:
      decode_access_chain(decoder);
      return true;
    case spv::OpArrayLength:
    case kUntypedArrayLength:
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
