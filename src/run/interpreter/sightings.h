#pragma once

#include "run/interpreter/decoder.h"

// The operations that a survey adds to a program, and what follows from them.
namespace morph::run::interpreter {

// For a block that has just been entered, or a value that has just been computed.
void emit_sighting(Decoder& decoder, Inst inst);

Ids entered_blocks(const Machine& machine);
// For a surveyed run that gave a result.
Survey conclusions(const Machine& machine);

}  // namespace morph::run::interpreter
