#pragma once

#include "run/interpreter/decoder.h"

// Reading and writing the memory that invocations share.
namespace morph::run::interpreter {

// Throws Lacking for a storage class that it lacks.
Space space_of(const Decoder& decoder, Id pointer);
// What the source reads or writes through it. For an untyped pointer, the source itself says.
Id pointee_of(const Decoder& decoder, Id pointer);
bool is_device_address(const Decoder& decoder, Id pointer);
// The cell of a pointer that is about to be used. A device address is checked, and turned into a pointer to its Memory.
uint32_t cell_of_target(Decoder& decoder, Id pointer, uint32_t alignment);

// Ends the run if the pointer is null, or if the inputs lack its memory.
Memory& supplied_memory(const Op& op, const Invocation& self, uint64_t pointer);
// The same, and also if the memory does not hold these bytes.
Memory& checked_memory(const Op& op, const Invocation& self, uint64_t pointer, uint32_t bytes);
// The first of these cells of the workgroup. Ends the run if it has no such cells.
uint32_t checked_workgroup_cell(const Op& op, const Invocation& self, uint64_t pointer, uint32_t count);
// Of a writable memory.
std::span<History> histories_of(Memory& memory, uint32_t offset, uint32_t bytes);
// Gives the mark that a read there depends on.
Mark record_accesses(Memory& memory, Field field, Access access, Sharing declared, const Op& op, Invocation& self);
// From the bits of memory or image operands.
Sharing sharing_of(bool is_non_private, bool is_flushed);

Cell read_workgroup_cell(const Machine& machine, uint32_t index);
Cell read_scalar(const Memory& memory, Field field, uint32_t origin);
// Before they are written.
void clear_bytes(Memory& memory, Extent bytes, const Op& op, const Invocation& self);
void write_scalar(Memory& memory, Field field, const Cell& cell, bool has_defined_neighbour, const Op& op,
                  const Invocation& self);

inline bool has_defined_cell(std::span<const Cell> cells) {
  return std::ranges::any_of(cells, [](const Cell& cell) { return !is_undefined(cell.mark); });
}

// Scalars that lie one after another, in a buffer or among the workgroup's cells.
struct RunAccess {
  bool is_buffer = false;
  bool stores = false;
  // The cells of the pointer and of the values.
  uint32_t pointer = 0;
  uint32_t values = 0;
  Shape shape;
  Sharing sharing = Sharing::Private;
};

void emit_run_access(Decoder& decoder, const RunAccess& access);
// Gives the workgroup's blocks their first contents.
void reset_workgroup_blocks(Machine& machine);

// Lists where the scalars of a pointer's pointee lie in its buffer, and gives the index of the first.
uint32_t list_fields(Decoder& decoder, Id pointer);
// The offsets from a member of a block up to the next.
Extent member_extent(Type block, uint32_t member);
// Makes races be found between scalars this narrow.
void allow_for_width(Decoder& decoder, uint32_t bytes);
void decode_access_chain(Decoder& decoder);
void decode_array_length(Decoder& decoder);
void decode_pointer_comparison(Decoder& decoder);

}  // namespace morph::run::interpreter
