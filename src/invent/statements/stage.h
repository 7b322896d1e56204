#pragma once

#include "invent/program.h"

// The entry point, its invocations, and its inputs and outputs besides buffers and images.
namespace morph::invent {

// A fragment shader covers this many pixels each way: whole quads, and whole blocks of a software rasteriser.
constexpr uint32_t kFramebufferSide = 4;

void choose_invocations(Program& program);
// The invocation's number, or its number within the workgroup, as a 32-bit unsigned integer.
Id row_index(Program& program, Variable::Row row);

// Statements that read a built-in, or an input that a fragment shader interpolates.
bool add_built_in(Program& program);
bool add_interpolant(Program& program);
// Null unless it is a vertex shader, the value suits a location, and one is left.
Variable* add_vertex_attribute(Program& program, const Value& held);

// A place among the outputs that starts as zero, for a type that fits in a buffer or is a 32-bit scalar or vector.
Variable* add_output(Program& program, const Type* type);
// Whether there is such a place to spare, besides those that observing needs.
bool has_output_for(const Program& program, const Type* type);

// At the end of the entry point.
void write_built_in_outputs(Program& program);
void declare_entry_point(Program& program);

}  // namespace morph::invent
