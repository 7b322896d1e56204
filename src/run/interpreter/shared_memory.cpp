#include <algorithm>
#include <cstring>

#include "run/interpreter/float_controls.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/written.h"

// The bytes of buffers and images, with what is known of each.
namespace morph::run::interpreter {
namespace {

bool is_coherent(const Memory& memory, uint32_t offset) {
  return std::ranges::any_of(memory.coherent, [&](Extent part) { return part.begin <= offset && offset < part.end; });
}

// A second shading of the pixel or vertex reads what the first has written.
Mark mark_of_repetition(const History& history, uint64_t location, Access access, Invocation& self) {
  Hindsight& hindsight = self.machine.hindsight;
  if (history[Access::Write].invocation == self.serial) return 0;
  if (access == Access::Read) return inexact_unless(!hindsight.unsettled.contains({location, 0}), Cause::Repetition);
  if (history[Access::Read].invocation == self.serial) {
    hindsight.has_learnt |= hindsight.unsettled.emplace(location, 0).second;
  }
  return 0;
}

Cell with_stored_bounds(Cell cell, const Memory& memory, Field field, Cause cause) {
  const auto range = memory.ranges.find(uint64_t{field.offset} * 8);
  const bool fits = range != memory.ranges.end() && range->second.width == field.bytes * 8 &&
                    range->second.kind == ChannelKind::Float && cause <= Cause::Relaxed;
  if (!fits) return depending_on(cell, inexact_mark(cause));
  const auto error = static_cast<float>((range->second.high - range->second.low) / 2);
  if (error != 0) return {cell.bits, error, inexact_mark(cause)};
  return field.is_float ? Cell{cell.bits, 0, kSignOpen} : depending_on(cell, inexact_mark(cause));
}

}  // namespace

Memory& supplied_memory(const Op& op, const Invocation& self, uint64_t pointer) {
  Machine& machine = self.machine;
  if (pointer / kMemoryStride >= machine.memories.size()) {
    machine.stop(Cause::NullPointer, op.origin, "a null pointer is used");
  }
  Memory& memory = machine.memory_at(pointer);
  if (!memory.is_supplied) machine.stop(Cause::NotSupplied, op.origin, "the inputs lack the buffer that is used");
  return memory;
}

Memory& checked_memory(const Op& op, const Invocation& self, uint64_t pointer, uint32_t bytes) {
  Memory& memory = supplied_memory(op, self, pointer);
  if (uint64_t{offset_of(pointer)} + bytes > memory.contents.bytes.size())
    self.machine.stop(Cause::BufferEnd, op.origin);
  return memory;
}

uint32_t checked_workgroup_cell(const Op& op, const Invocation& self, uint64_t pointer, uint32_t count) {
  if (pointer + count > self.machine.workgroup_cells.size()) {
    self.machine.stop(Cause::Index, op.origin, "an out-of-range access to workgroup memory");
  }
  return offset_of(pointer);
}

std::span<History> histories_of(Memory& memory, uint32_t offset, uint32_t bytes) {
  if (!memory.histories) {
    const size_t count = (memory.contents.bytes.size() >> memory.granule) + 1;
    memory.histories.reset(static_cast<History*>(std::calloc(count, sizeof(History))));
    if (!memory.histories) throw Stop{Cause::Limit, "a buffer is too large to check for races"};
  }
  const uint32_t first = offset >> memory.granule;
  return {memory.histories.get() + first, ((offset + bytes - 1) >> memory.granule) - first + 1};
}

Mark record_accesses(Memory& memory, Field field, Access access, Sharing declared, const Op& op, Invocation& self) {
  const Machine& machine = self.machine;
  const bool repeats = machine.repeats_invocations();
  if (!memory.is_writable || self.is_helper || (machine.invocation_count == 1 && !repeats)) return 0;
  Touch touch{access, memory.domain(), declared};
  if (!machine.program.has_vulkan_memory_model && is_coherent(memory, field.offset)) touch.sharing = Sharing::Coherent;
  const uint64_t start = static_cast<uint64_t>(&memory - machine.memories.data()) * kMemoryStride;
  Mark mark = 0;
  for (History& history : histories_of(memory, field.offset, field.bytes)) {
    const uint64_t offset = static_cast<uint64_t>(&history - memory.histories.get()) << memory.granule;
    if (repeats) mark |= mark_of_repetition(history, start + offset, access, self);
    record_access(history, touch, op, self);
  }
  return mark;
}

void reset_workgroup_blocks(Machine& machine) {
  for (Memory& memory : machine.memories) {
    if (!memory.workgroup_start) continue;
    Output& contents = memory.contents;
    machine.fuel -= static_cast<int64_t>(contents.bytes.size() / sizeof(Word));
    std::ranges::fill(contents.bytes, 0);
    std::ranges::fill(contents.certainty, *memory.workgroup_start);
    std::ranges::fill(contents.causes, memory.workgroup_start == Certainty::Exact ? Cause::None : Cause::Unset);
    memory.ranges.clear();
    memory.histories.reset();
  }
}

Sharing sharing_of(bool is_non_private, bool is_flushed) {
  if (!is_non_private) return Sharing::Private;
  return is_flushed ? Sharing::Coherent : Sharing::NonPrivate;
}

Cell read_workgroup_cell(const Machine& machine, uint32_t index) {
  const Cause open = machine.open_workgroup_cells.empty() ? Cause::None : machine.open_workgroup_cells[index];
  return depending_on(machine.workgroup_cells[index], inexact_mark(open));
}

Cell read_scalar(const Memory& memory, Field field, uint32_t origin) {
  Cell cell;
  std::memcpy(&cell.bits, memory.contents.bytes.data() + field.offset, field.bytes);
  if (!memory.is_writable) return cell;
  Cause cause = Cause::None;
  Cause open = Cause::None;
  for (uint32_t byte = field.offset; byte < field.offset + field.bytes; ++byte) {
    if (memory.contents.certainty[byte] != Certainty::Exact) cause = std::max(cause, memory.contents.causes[byte]);
    if (!memory.open.empty()) open = std::max(open, memory.open[byte]);
  }
  if (cause >= Cause::Unwritten) return {cell.bits, 0, undefined_mark(std::max(cause, Cause::Unset), origin)};
  if (cause != Cause::None) cell = with_stored_bounds(cell, memory, field, cause);
  return depending_on(cell, inexact_mark(open));
}

void clear_bytes(Memory& memory, Extent bytes, const Op& op, const Invocation& self) {
  if (!memory.is_writable) self.machine.stop(Cause::ReadOnly, op.origin);
  self.machine.has_side_effects = true;
  clear_certainty(memory.contents, bytes);
  auto first = memory.ranges.lower_bound(bytes.begin * 8);
  if (first != memory.ranges.begin() && std::prev(first)->second.end_byte() > bytes.begin) --first;
  memory.ranges.erase(first, memory.ranges.lower_bound(bytes.end * 8));
}

void write_scalar(Memory& memory, Field field, const Cell& cell, bool has_defined_neighbour, const Op& op,
                  const Invocation& self) {
  const Extent bytes{field.offset, uint64_t{field.offset} + field.bytes};
  const uint32_t width = field.bytes * 8U;
  clear_bytes(memory, bytes, op, self);
  const Cell stored{cell.bits, cell.bound,
                    field.is_float ? mark_of_stored(self.machine.program, cell, width) : cell.mark};
  if (memory.workgroup_start && is_undefined(stored.mark)) {
    // It is no output, so it may hold anything.
    std::fill_n(&memory.contents.certainty[bytes.begin], field.bytes, Certainty::Undefined);
    std::fill_n(&memory.contents.causes[bytes.begin], field.bytes, cause_of(stored.mark));
  } else if (stored.mark != 0) {
    note_certainty(self.machine, memory.contents, bytes, stored.mark, has_defined_neighbour, op.origin);
    const bool is_fragile = !is_doubtful(cell.mark) && is_inexact(stored.mark);
    if (const auto range = is_fragile ? std::nullopt : range_of(stored, width, field.offset)) {
      memory.ranges.emplace(range->position, *range);
    }
  }
  std::memcpy(memory.contents.bytes.data() + field.offset, &cell.bits, field.bytes);
}

}  // namespace morph::run::interpreter
