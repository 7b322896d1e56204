#pragma once

#include "invent/program.h"

namespace morph::invent {

// An operation on zeros, infinities, NaNs or, if they are preserved too, denormals. Bounded follows none of these, so
// they stay inside the statement, and only Loose bits come out.
bool add_special_floats(Program& program);

}  // namespace morph::invent
