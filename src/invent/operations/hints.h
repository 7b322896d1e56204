#pragma once

#include "invent/program.h"

namespace morph::invent {

// May give the result of an operation a decoration that its numbers bear out, such as NoSignedWrap.
void add_hint(Program& program, spv::Op opcode, const Value* result, std::span<Value* const> operands);

}  // namespace morph::invent
