#pragma once

#include "analysis/arithmetic_rules.h"
#include "kinds/proposer.h"

// What the kinds that change dead code share.
namespace morph::kinds {

// How many operands the grammar gives it; 0 if it lacks the instruction.
uint32_t arity_of(const Operation& operation);

// Whether any function of the module may hold it: arithmetic, with no derivative, on types that it can compute with.
Refusal check_operation(const State& state, const Operation& operation);

// From a set that holds all such arithmetic, and more besides.
spv::Op any_arithmetic_opcode(Random& random);

// An instruction in a dead block, or nothing after a few misses.
Inst any_dead_inst(Proposer& p, const Sampler::Filter& accept);

// An operand that is read only in a dead block, that is no index, and that a computed value may replace.
Use any_dead_operand(Proposer& p, const Sampler::Filter& accept);
// Of an access chain or of a dynamic vector operation.
bool is_index(Use use);
// Does nothing for 0, or for the id that is there.
void submit_dead_replacement(Proposer& p, Use use, Id replacement);

// A scalar or a vector that the module can compute with.
bool is_computable(const State& state, Type type);

// A constant of such a type, with lanes at the ends of their range or where an operation stops being defined.
Id need_boundary_constant(Proposer& p, Type type);

}  // namespace morph::kinds
