#pragma once

#include <bitset>

#include "run/interpreter/decoder.h"

// Operations at which invocations wait for each other.
namespace morph::run::interpreter {

constexpr size_t kQuadLanes = 4;

using Group = std::span<Invocation* const>;

// The operation's d is taken, and its variant is the opcode.
Op& emit_collective(Decoder& decoder, Collective collective, uint32_t operand_count);
// Of this many floats, along x for axis 0 and y for 1, into new cells. Gives the first.
uint32_t emit_derivative(Decoder& decoder, uint32_t axis, uint32_t from, uint32_t count, uint32_t width);
bool has_derivatives(const Program& program);
// One that also orders workgroup memory.
void emit_workgroup_barrier(Decoder& decoder);
bool decode_subgroup(Decoder& decoder);
bool is_subgroup_operation(Word opcode);

// A set of a subgroup's invocations.
using Lanes = std::bitset<128>;
Lanes lanes_between(uint32_t first, uint32_t end);
Word word_of(const Lanes& lanes, uint32_t word);

// The device's, or else ours.
uint32_t subgroup_size(const Machine& machine);
// Of whatever depends on the size and layout of subgroups.
Mark mark_of_subgroups(Machine& machine);

}  // namespace morph::run::interpreter
