#pragma once

#include "analysis/region.h"
#include "edit/refusal.h"
#include "edit/state.h"

namespace morph {

// The region between two labels, if it can be moved or copied as a whole.
Checked<Region> find_closed_region(const State& state, Id entry, Id exit);

// Whether invocations that part at the start of these blocks could change a result in them.
bool needs_convergence(const State& state, const std::vector<Block>& blocks);

}  // namespace morph
