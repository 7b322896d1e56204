#pragma once

#include "ir/module.h"

// What may take the place of an operand of an instruction in a block. Whatever we do not understand stays as it is.
namespace morph {

// Whether the module stays valid with a computed value of the operand's type in its place.
bool may_replace(Use use);

// Whether it stays valid with this value, which may be a constant or of the other signedness. Availability is the
// caller's business.
bool may_replace_with(Use use, Inst value);

// Whether an integer of the other signedness, with the same bits, gives the same result.
bool ignores_signedness(Use use);

// Whether the operand picks or carries a descriptor in a way that drivers rely on, though the validator does not: a
// computed index needs a device feature, and a stand-in lacks the NonUniform decoration.
bool selects_descriptor(Use use);

// Whether some values of the operand give undefined behaviour or an undefined result: a divisor, an index, a shift.
bool has_forbidden_values(Use use);

// Whether a new instruction may have the value as an operand. A sampled image, a null pointer and a conversion with a
// rounding mode, for instance, are only for the users that they have.
bool may_gain_uses(Inst value);

}  // namespace morph
