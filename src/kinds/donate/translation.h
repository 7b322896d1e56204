#pragma once

#include <functional>

#include "edit/drafts/draft.h"
#include "kinds/donate/declarations.h"

namespace morph {

// Gives the recipient's copy of one of the donor's functions, or nothing.
using CalleeSource = std::function<Function(Function)>;

// Rewrites a donor's function for the recipient, into an empty draft, and says whether it could. The control flow
// stays. An instruction that the recipient cannot have becomes a copy of one of its operands or of a zero, or a new
// variable if it gave a pointer; one that gave neither data nor a pointer to data is left out, as is such a parameter.
bool translate_function(Proposer& p, DonatedDeclarations& declarations, Function function, bool livesafe,
                        const CalleeSource& callees, Draft& draft);

}  // namespace morph
