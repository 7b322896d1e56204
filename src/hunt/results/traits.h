#pragma once

#include "base/random.h"
#include "hunt/results/oddities.h"

// What a module is made of. Reduction takes away all that a bug does not need, so what is left describes the bug.
namespace morph::hunt {

// The opcodes and enumerants that it uses.
Traits spelt_traits_of(const Words& module);
// Those, and its oddities.
Traits traits_of(const Words& module);

// These put one name for all the members of a family, such as the shifts.

// Without those that every module has, or that reduction brings in.
Traits working_traits(const Traits& traits);
// Also without those of plain arithmetic and control flow.
Traits telling_traits(const Traits& traits);
// The same, with each instruction once.
Traits traits_for_title(const Traits& traits);

// One telling trait or, if there is none, a working one, and all the members of its family.
Traits one_thing_needed(const Traits& traits, Random& random);

}  // namespace morph::hunt
