#pragma once

#include "ir/module.h"

// A load or a store may cut a number to 16 bits if its variable, or its member of a struct, is RelaxedPrecision.
namespace morph {

// Whether a struct has such a member, at any depth of the type.
bool has_relaxed_member(Type type);
// Whether the part of the variable at `path` is in such memory.
bool is_relaxed_at(Inst variable, const Words& path);
// Whether an OpConstant comes back from there with the same bits.
bool survives_relaxing(Inst constant);

}  // namespace morph
