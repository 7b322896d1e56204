#pragma once

#include "edit/refusal.h"
#include "edit/state.h"

namespace morph {

// Whether a new variable, parameter, member or constant may have this type.
Refusal check_material(const State& state, Type type);

// The same, for an element or a member of a new type.
Refusal check_part_type(const State& state, Type type);

// Whether the id is a constant, known or specialised, of that type.
bool is_initialiser_for(const Module& module, Id id, Type type);

// Goes first in the entry block. `initialiser` may be 0.
void declare_local(Module& module, Function function, Id pointer_type, Id id, Id initialiser);
// Goes last among the globals, in the storage class of its type. From SPIR-V 1.4 a private one joins every entry
// point's interface.
void declare_global(Module& module, Id pointer_type, Id id, Id initialiser);
// The first place in a function for an ordinary instruction.
Inst site_after_variables(Function function);

// From SPIR-V 1.4 an entry point lists every global that it uses, and before that only inputs and outputs.
bool needs_listing(Inst global);
bool is_listed(Inst entry_point, Id global);
// Call it when `function` has gained a use of `value`. It does nothing unless that is a global variable.
void list_in_interfaces(Module& module, Function function, Id value);
void remove_from_interfaces(Module& module, Id global);

}  // namespace morph
