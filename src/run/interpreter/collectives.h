#pragma once

#include "run/interpreter/decoder.h"

// Operations at which invocations wait for each other.
namespace morph::run::interpreter {

using Group = std::span<Invocation* const>;

// The operation's d is taken, and its variant is the opcode.
Op& emit_collective(Decoder& decoder, Collective collective, uint32_t operand_count);
bool decode_subgroup(Decoder& decoder);

}  // namespace morph::run::interpreter
