#pragma once

#include "edit/state.h"

// What moving an instruction up to a block's predecessors and down to its successors share.
namespace morph::kinds {

// Whether it is a core instruction whose result depends on its operands alone. A step names only a block, and this
// picks its instruction, so stored logs depend on the exact set.
bool is_propagatable(Inst inst);

// With the original's decorations.
void add_copy(Module& module, Position position, Inst original, Id id, const Words& operands);

}  // namespace morph::kinds
