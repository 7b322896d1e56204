#pragma once

#include "edit/state.h"

namespace morph {

// Whether the pointer, or one that it was made from, has an irrelevant pointee.
bool points_into_irrelevant(const State& state, Inst pointer);

// Whether `first` may run after `second` instead of before it, as far as memory and other invocations can tell.
bool may_pass(const State& state, Inst first, Inst second);

}  // namespace morph
