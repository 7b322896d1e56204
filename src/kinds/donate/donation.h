#pragma once

#include "kinds/proposer.h"

namespace morph {

// Copies a function of one of the donors, after its callees and the declarations that they need.
void donate_any_function(Proposer& p);

}  // namespace morph
