#pragma once

#include "edit/state.h"

namespace morph {

// Whether every bit of the value is known to be defined whenever it is computed. An undefined value may differ at each
// use, so it cancels nothing, and to branch on it or index with it is undefined behaviour. It looks at a bounded number
// of instructions, and says no when in doubt.
bool is_surely_defined(const State& state, Inst value);

// Also that it owes nothing to the bits of a float, which a device need not keep. A new branch or index that does keeps
// the result, but the interpreter could no longer compare what depends on it.
bool is_fit_to_steer(const State& state, Inst value);

// As is_surely_defined(), for what a load through `pointer` would give before `site`.
bool holds_defined_value(const State& state, Inst pointer, Inst site);

}  // namespace morph
