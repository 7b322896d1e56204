#pragma once

#include "edit/state.h"

// For code that is about to run on paths where it did not: what may, and how to keep the rest under its condition.
namespace morph {

// Whether the instruction does more than compute a result from its operands, as far as its opcode tells.
bool is_always_guarded(Inst inst);

// For one that is not always guarded: whether it is defined for all values that its operands can take.
bool may_run_speculatively(const State& state, Inst inst);

struct Guard {
  Id merge_block = 0;
  Id execute_block = 0;
  // These are for an instruction that gives a value.
  Id actual_result = 0;
  Id alternative_block = 0;
  Id placeholder = 0;
  // What the placeholder copies. With 0 it is undefined.
  Id stand_in = 0;
};

// Puts the instruction in a selection of its own, where it runs only if `condition` is `wanted`. Its result becomes a
// phi.
void add_guard(State& state, Inst inst, Id condition, bool wanted, const Guard& guard);

}  // namespace morph
