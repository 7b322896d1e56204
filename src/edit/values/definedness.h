#pragma once

#include "edit/state.h"

namespace morph {

// Whether every bit of the value is known to be defined whenever it is computed. An undefined value may differ at each
// use, so it cancels nothing, and to branch on it or index with it is undefined behaviour. It looks at a bounded number
// of instructions, and says no when in doubt.
bool is_surely_defined(const State& state, Inst value);

// The same, for what a load through `pointer` would give before `site`.
bool holds_defined_value(const State& state, Inst pointer, Inst site);

}  // namespace morph
