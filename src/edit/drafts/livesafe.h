#pragma once

#include "edit/drafts/draft.h"

// A livesafe function ends, does nothing undefined and changes only irrelevant memory, whatever its arguments are.
namespace morph {

// Whether the instruction may run in any invocation at any time, given operands in their ranges.
bool may_run_anywhere(Inst inst);

// Whether an access chain's index into a composite of that type needs no clamp.
bool is_index_in_bounds(Inst index, Type composite);

// Limits the draft's loops, clamps its indices and turns its kills into returns, with the ids that the step gives.
// Then checks that nothing else keeps it from being livesafe. The draft has passed check_block_layout().
Refusal make_livesafe(Draft& draft, const pb::TransformationAddFunction& step);

}  // namespace morph
