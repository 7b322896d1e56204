#pragma once

#include "facts/fixed_values.h"
#include "kinds/proposer.h"

// What the kinds that use fixed values share.
namespace morph::kinds {

// The bits of a value that is known to be fixed and that a step may rely on.
Checked<uint64_t> check_fixed(const State& state, Inst value);
// The same, for the scalar constant that it is compared with.
Checked<uint64_t> check_counterpart(const State& state, Inst constant, Inst value);

// A value that check_fixed() passes, or nothing after a few misses.
Inst any_fixed_value(Proposer& p, const Sampler::Filter& accept);

}  // namespace morph::kinds
