#pragma once

#include "invent/operations/operation.h"
#include "invent/program.h"

// Turns rows of the tables of operations into instructions.
namespace morph::invent {

const std::vector<Operation>& operations();
// Its first row.
const Operation& operation_for(Operation::Code code);
// For each of operations(): what the policy rules out has no chance, and a few may have most of it.
Weights draw_operation_weights(Program& program);

// Each of these gives null, and emits no operation, if the rule refuses the operands at some point.
// Any operation, usually on a recent value.
Value* add_operation(Program& program);
Value* operation_giving(Program& program, const Type* type, Trust trust);
// The caller sees to the operands' types and ranges.
Value* operate(Program& program, Operation::Code code, const Type* type, std::initializer_list<Value*> operands);

// A constant that equals the value at one of the active points, or nearly.
Value* constant_near(Program& program, const Value* value, const Type* type);

}  // namespace morph::invent
