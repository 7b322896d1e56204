#pragma once

#include "kinds/proposer.h"

// The operands of a new subgroup or quad operation.
namespace morph::kinds {

// A boolean or 32-bit scalar or vector. Other widths need a device feature that no capability stands for.
bool is_subgroup_type(Type type);

// Whether the id is a relevant 32-bit unsigned OpConstant below `limit`.
bool is_unsigned_below(const State& state, Id id, uint32_t limit);
bool is_subgroup_scope(const State& state, Id id);

// Whether all invocations hold the same value: it is a constant, a load from a fixed place in a uniform buffer or the
// push constants, or a synonym of `witness`, which is a constant.
bool is_uniform(const State& state, Inst value, Inst witness);
// The witness for a value, which may be the value itself. Nothing if it is not known to be uniform.
Inst uniformity_witness(const State& state, Inst value);

}  // namespace morph::kinds
