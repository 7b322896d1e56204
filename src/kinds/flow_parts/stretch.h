#pragma once

#include <optional>

#include "analysis/region.h"
#include "kinds/proposer.h"

// How proposers find regions. Few blocks are the entry or the exit of one as they stand, so they pick two instructions
// and split there.
namespace morph {

// The code from `first` up to `stop`, which it does not include. It holds whole constructs.
struct Stretch {
  Inst first;
  Inst stop;
  // The blocks that it touches.
  Region around;
};

std::optional<Stretch> any_stretch(Proposer& p);

// Splits blocks until the stretch is a region whose entry has one predecessor, and whose ends belong to no construct.
std::optional<Region> isolate(Proposer& p, const Stretch& stretch);

// Submits a split_block step. Gives the second half, or nothing if the step is refused.
Block split_at(Proposer& p, Inst first);

// Gives each key a fresh id.
void map_to_fresh_ids(Proposer& p, const Ids& keys, RepeatedPairs* pairs);

}  // namespace morph
