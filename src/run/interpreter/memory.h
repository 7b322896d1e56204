#pragma once

#include "run/interpreter/decoder.h"

// Reading and writing the memory that invocations share.
namespace morph::run::interpreter {

enum class Space : uint8_t { Own, Workgroup, Buffer };

// Throws Lacking for a physical address, among others.
Space space_of(const Decoder& decoder, Id pointer);

// The memory that holds these bytes. Ends the run if none does.
Memory& checked_memory(const Op& op, const Invocation& self, uint64_t pointer, uint32_t bytes);
// The first of these cells of the workgroup. Ends the run if it has no such cells.
uint32_t checked_workgroup_cell(const Op& op, const Invocation& self, uint64_t pointer, uint32_t count);
// Of a writable memory.
std::span<History> histories_of(Memory& memory, uint32_t offset, uint32_t bytes);
void record_accesses(Memory& memory, uint32_t offset, uint32_t bytes, Access access, const Op& op,
                     const Invocation& self);

Cell read_scalar(const Memory& memory, Field field, uint32_t origin);
void write_scalar(Memory& memory, Field field, const Cell& cell, bool has_defined_neighbour, const Op& op,
                  const Invocation& self);

inline bool has_defined_cell(std::span<const Cell> cells) {
  return std::ranges::any_of(cells, [](const Cell& cell) { return !is_undefined(cell.mark); });
}

// Lists where the scalars of a pointer's pointee lie in its buffer, and gives the index of the first.
uint32_t list_fields(Decoder& decoder, Id pointer);
// Makes races be found between scalars this narrow.
void allow_for_width(Decoder& decoder, uint32_t bytes);
void decode_access_chain(Decoder& decoder);
void decode_array_length(Decoder& decoder);
void decode_pointer_comparison(Decoder& decoder);

}  // namespace morph::run::interpreter
