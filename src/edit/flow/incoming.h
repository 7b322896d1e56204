#pragma once

#include "edit/refusal.h"
#include "edit/state.h"

// Rules on the values that enter phis, and on reading them in a phi's place.
namespace morph {

// Whether the id can leave the end of `from` as a value of that type, into a phi or as the function's result.
Refusal check_incoming(const State& state, Type type, Id value, Block from);

// Whether a reader of the phi may read instead the value that it takes from that predecessor.
Refusal check_reading_past(const State& state, Inst phi, Block predecessor);

// Whether the result of the instruction may come from a phi instead.
bool phi_can_stand_for(const State& state, Inst inst);

// Whether we know that every mention of the result is an id, and so can redirect it.
bool has_only_known_uses(Inst def);

}  // namespace morph
