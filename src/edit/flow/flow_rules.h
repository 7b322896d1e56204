#pragma once

#include "analysis/control_flow.h"
#include "edit/refusal.h"

// The specification's rules for the control flow of a function that comes from outside the module.
namespace morph {

// Variables, phis and merge instructions stand where they must, branches lead to blocks of the function, and phis
// match their predecessors. The other checks rely on this one.
Refusal check_block_layout(Function function);

// Blocks follow their dominators, and definitions dominate their uses.
Refusal check_dominance(Function function, const ControlFlow& flow);

// The rules for structured control flow. A few valid shapes, such as a fall-through into a default case, are refused.
Refusal check_structure(Function function, const ControlFlow& flow);

}  // namespace morph
