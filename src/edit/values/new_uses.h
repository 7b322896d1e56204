#pragma once

#include "edit/refusal.h"
#include "edit/state.h"

// The rules for giving a value one more use.
namespace morph {

// Of one extraction, insertion or access chain. A universal limit in the specification.
constexpr size_t kMaxIndices = 255;

// Whether an ordinary instruction may go before `site`, which a descriptor gave.
Refusal check_site(Inst site);

// Whether a new instruction before `site` may have the value as an operand.
Refusal check_new_operand(const State& state, Inst value, Inst site);

// The same, for a composite of which the instruction reads or replaces the part at `path`.
Refusal check_part_access(const State& state, Inst composite, const Words& path, Inst site);

// Whether a value that the step computes, at site_for(use), may take the operand's place.
Refusal check_computed_replacement(const State& state, Use use);

// Whether an existing value may.
Refusal check_replacement(const State& state, Use use, Inst value);

// Whether a step may make a synonym of the value or its parts. A synonym would lack its decorations.
bool can_gain_synonyms(const State& state, Inst value);

// Whether a new instruction before `site` may compute one.
Refusal check_new_synonym(const State& state, Inst value, Inst site);
// Records that a new instruction took one part from the other. spirv-fuzz's logs rely on this for an OpUndef too.
void relate_parts(State& state, const Part& a, const Part& b);

// Where code that computes the operand goes: before its instruction, or for a phi at the end of that predecessor.
Inst site_for(Use use);

}  // namespace morph
