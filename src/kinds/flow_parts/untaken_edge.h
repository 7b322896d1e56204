#pragma once

#include <span>

#include "kinds/proposer.h"

// The values that phis take over a new edge that is never taken.
namespace morph::kinds {

// Whether the first of `values` suit the phis of `to`, in order, and are available at the end of `source`.
Refusal check_untaken_values(const State& state, Block source, Block to, std::span<const Id> values);

// Gives the values that are left over.
std::span<const Id> add_untaken_values(Module& module, Block from, Block to, std::span<const Id> values);

// A value of the type, for use at the end of a block where nothing reads it. 0 if none is found.
Id any_filler(Proposer& p, Block block, Type type);
// Appends one for each phi of `to`.
void pick_untaken_values(Proposer& p, Block source, Block to, RepeatedWords* values);

}  // namespace morph::kinds
