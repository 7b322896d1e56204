#pragma once

#include "invent/program.h"

// Statements on variables. Each says whether it found anything to do.
namespace morph::invent {

bool add_local_variable(Program& program);
// Private, or in a buffer.
bool add_global_variable(Program& program);
bool add_load(Program& program);
bool add_store(Program& program);
bool add_copy(Program& program);
// Variable pointers: one of two, and one that moves along an array.
bool add_selected_pointer(Program& program);
bool add_stepped_pointer(Program& program);

// Memory behind a device address.
bool add_addressed_variable(Program& program);
bool add_untyped_load(Program& program);
// Writes a word of workgroup memory through one block, and reads it through another.
bool add_workgroup_alias(Program& program);

bool add_atomic(Program& program);
// Every invocation updates one counter, in a way that commutes.
bool add_shared_counter(Program& program);
// Invocations pass values to each other through workgroup memory.
bool add_exchange(Program& program);

// The pointer, the scope and the semantics.
Words atomic_operands(Program& program, Id pointer, spv::StorageClass storage);
// Null if no variable holds the type.
Value* load_giving(Program& program, const Type* type, Trust trust);
// A Function variable in scope that starts with the value.
Variable* variable_holding(Program& program, Value* value);
// For an array with an element of the type for each invocation. False if there is no room.
bool claim_workgroup_memory(Program& program, const Type* type);
// Loads those among them that were written, so that they are observed.
void read_back(Program& program, const std::vector<Variable*>& variables);

}  // namespace morph::invent
