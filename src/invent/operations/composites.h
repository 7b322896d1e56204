#pragma once

#include "invent/program.h"

// Instructions that only move scalars about. Each gives a value of the type that is no worse than `trust`, or null if
// it has none of that type.
namespace morph::invent {

Value* construct(Program& program, const Type* type, Trust trust);
Value* extract(Program& program, const Type* type, Trust trust);
Value* insert(Program& program, const Type* type, Trust trust);
// Every part in turn, into an undefined or a constant value.
Value* insert_all(Program& program, const Type* type, Trust trust);
Value* shuffle(Program& program, const Type* type, Trust trust);
Value* select(Program& program, const Type* type, Trust trust);
Value* bitcast(Program& program, const Type* type, Trust trust);
Value* copy_object(Program& program, const Type* type, Trust trust);

// From a value for each part, or for a vector from any run of scalars and vectors.
Value* construct_from(Program& program, const Type* type, const std::vector<Value*>& parts);

}  // namespace morph::invent
