#pragma once

#include "run/interpreter/cell.h"
#include "spirv/words.h"

// The binary operations of atomics and subgroup reductions.
namespace morph::run::interpreter {

// Whether it is a subgroup arithmetic opcode, as each `operation` is.
bool is_combining(Word opcode);
Cell combine(spv::Op operation, const Cell& a, const Cell& b, uint32_t width);
Cell identity_of(spv::Op operation, uint32_t width);

}  // namespace morph::run::interpreter
