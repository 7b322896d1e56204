#pragma once

#include "invent/operations/constants.h"

// Values that the compiler cannot see. Each is given a new place among the inputs, with whatever numbers are wanted.
namespace morph::invent {

// In the uniform frame, or with a row for each invocation.
Value* draw_contents(Program& program, const Type* type, uint32_t frame);

Value* read_input(Program& program, const Type* type, const Range& range);
// The source is asked for each scalar of one invocation after another, or only of one.
Value* read_input_from(Program& program, const Type* type, const NumberSource& source);
// One that differs between invocations.
Value* read_varying_input(Program& program, const Type* type);

}  // namespace morph::invent
