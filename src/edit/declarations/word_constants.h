#pragma once

#include "edit/declarations/lookup.h"

namespace morph {

// A relevant 32-bit integer constant of either signedness, or 0.
inline Id find_word_constant(const State& state, uint32_t value) {
  for (const bool is_signed : {true, false}) {
    const Type type = state.module.type(find_int_type(state.module, 32, is_signed));
    if (const Id found = type ? find_scalar(state, type, value) : 0) return found;
  }
  return 0;
}

}  // namespace morph
