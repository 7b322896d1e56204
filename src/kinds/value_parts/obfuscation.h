#pragma once

#include "kinds/proposer.h"

// Hiding constants from a compiler. The steps nest: true becomes 12.0 > 6.0, whose operands become uniform loads.
namespace morph::kinds {

// A use of true or false. Conditions come first: a compiler folds a bare constant, and the dead code behind it is gone.
Use any_boolean_use(Proposer& p);

// The constant that a random uniform of that type is known to hold, or 0.
Id any_uniform_constant(Proposer& p, Type type);

// Replaces a use of a number constant by a load, if a uniform is known to hold its value.
bool hide_in_uniform(Proposer& p, Use use);

// Replaces a use of an integer x by an expression such as (x + y) - y. Where it can, it loads one y from a uniform.
void hide_in_equations(Proposer& p, Use use);

// Replaces a use of a number constant in the better of those ways.
void hide_number(Proposer& p, Use use);

}  // namespace morph::kinds
