#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kinds/flow_parts/stretch.h"

// Putting a region inside a new switch or loop.
namespace morph::kinds {

// A region with one predecessor, whose exit heads no construct.
Checked<Region> find_enclosable(const State& state, Id entry, Id exit);

// Whether an unreachable block uses the result ahead of the region's exit in the layout, where it could not name a phi
// that follows the region.
bool is_used_ahead_of_exit(const Region& region, Inst result);
// The results that need a phi once a path leads around the region, in layout order.
Checked<std::vector<Inst>> results_to_carry(const State& state, const Region& region);
// Declares the zeros that such a path gives them. Nothing if one cannot be carried.
std::optional<size_t> prepare_to_carry(Proposer& p, const Region& region);

struct Enclosure {
  Block predecessor;
  // Empty, and entered in place of the region.
  Block header;
  // It has taken the exit's terminator, and the exit has none.
  Block merge;
};
Enclosure open_enclosure(State& state, const Region& region, Id header, Id merge);

// Once every block has its terminator: gives each result a phi in `join`, which its users outside the region then read.
void carry_results(State& state, const Region& region, const std::vector<Inst>& results, Block join, Block through,
                   Block around, std::span<const Id> phi_ids);

}  // namespace morph::kinds
