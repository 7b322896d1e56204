#pragma once

#include "kinds/proposer.h"

namespace morph::kinds {

// A new Function or Private variable that is accessed before `site`.
struct Scratch {
  Inst site;
  Id pointee;
  Word storage_class;
  Id initialiser;
};

Refusal check_scratch(const State& state, const Scratch& scratch);
// The same, where the variable must keep a value from a store to a load.
Refusal check_carrier(const State& state, const Scratch& scratch);
// Whether the value comes back from a variable of its type as it went in, or nothing relies on that.
Refusal check_keeps_precision(const State& state, Inst value);
void declare_scratch(State& state, const Scratch& scratch, Id id);

// Declares the pointer type and the initialiser. Its initialiser is 0 if that fails.
Scratch prepare_scratch(Proposer& p, Inst site, Type type);

}  // namespace morph::kinds
