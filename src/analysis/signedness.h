#pragma once

#include <optional>

#include "ir/module.h"

namespace morph {

// An instruction, and not a type, says whether an integer is read as signed. Front ends keep the two in step, so a
// compiler may go by the type and get away with it.
//
// For one that reads an operand against its type, as OpSDiv does an unsigned one: the opcode, or for OpExtInst the
// number, of the instruction that reads it the other way.
std::optional<Word> twin_that_fits_type(Inst inst);

}  // namespace morph
