#pragma once

#include "kinds/proposer.h"

// What the kinds that reshape or move a variable share.
namespace morph::kinds {

// A Function or Private variable of a material type, whose initialiser, if it has one, is a constant.
Refusal check_own_variable(const State& state, Inst variable);
// The same, for one that becomes several or part of another.
Refusal check_reshaping(const State& state, Inst variable);

// The uses of a pointer other than names, decorations and interfaces. Refuses one that needs a variable, or this very
// type: a call, debug information, or an instruction that we do not understand.
Checked<std::vector<Use>> plain_pointer_uses(Inst pointer);

// A Function or Private variable of modest size that something loads or stores, whole or in part.
Inst any_used_variable(Proposer& p, const Sampler::Filter& accept);

}  // namespace morph::kinds
