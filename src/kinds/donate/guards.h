#pragma once

#include "edit/drafts/draft.h"
#include "kinds/proposer.h"

// What a donated function needs in order to pass as livesafe.
namespace morph {

// Masks each operand that could make the instruction undefined. False if one cannot be masked.
bool guard_operands(Proposer& p, Draft& draft, Inst inst);

// Sets the step's flag, gives it ids for its limiters and clamps, and declares what they look for.
void ask_for_livesafe(Proposer& p, const Draft& draft, pb::TransformationAddFunction& step);

}  // namespace morph
