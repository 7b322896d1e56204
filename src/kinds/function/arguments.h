#pragma once

#include "kinds/proposer.h"

namespace morph {

// Whether a call at `site`, whose other arguments are `others`, may pass this for a parameter that the callee treats
// as irrelevant. Anything goes in a dead block.
Refusal check_irrelevant_argument(const State& state, Inst argument, Inst site, const Ids& others);

// Finds or declares such an argument. 0 if there is none.
Id need_irrelevant_argument(Proposer& p, Type type, Inst site, const Ids& others);

// A function whose parameters may change, or nothing. Those that are called are favoured.
Function any_changeable_function(Proposer& p);

}  // namespace morph
