#pragma once

#include "edit/drafts/draft.h"

namespace morph {

// Whether an instruction of the draft is valid in the recipient, as far as its own operands decide that. It knows the
// instructions that compute with plain data and with function and private memory, and says no to all others.
bool is_well_typed(const Draft& draft, Inst inst);

}  // namespace morph
