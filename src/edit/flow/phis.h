#pragma once

#include "edit/state.h"

namespace morph {

// The value that the phi takes from that predecessor, or 0.
Id incoming_value(Inst phi, Id predecessor);
void add_incoming(Module& module, Inst phi, Id value, Id predecessor);

// In every phi of `block`.
void remove_incoming(Module& module, Block block, Id predecessor);
void rename_predecessor(Module& module, Block block, Id from, Id to);
// For when `block` has taken over the terminator of the block named `from`.
void rename_in_successors(Module& module, Block block, Id from);

// Whether a phi or a select may have this type: not void, nothing opaque, and no logical pointer.
bool can_be_merged(const State& state, Type type);

// Points every edge of the branch that leads to `from` at `to`. Phis are the caller's business.
void retarget(Module& module, Inst branch, Id from, Id to);

// Moves `first` and all after it to a new block that follows in the layout, and branches there. Renames the
// predecessor in the successors' phis, and keeps a dead block's halves dead.
Block split_before(State& state, Inst first, Id label);

}  // namespace morph
