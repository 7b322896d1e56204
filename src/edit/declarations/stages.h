#pragma once

#include "edit/refusal.h"
#include "edit/state.h"

// What the stage of an entry point allows in the code that it reaches. Each says no when in doubt.
namespace morph {

// Any value but a global variable or the workgroup size passes.
Refusal check_entry_point_may_use(const State& state, Inst entry_point, Inst value);
// Whether an access to a global variable that nothing uses yet is valid without a change to any interface. It passes
// fewer stages than check_entry_point_may_use(), and logs from spirv-fuzz rely on exactly which.
bool allows_first_access(const Module& module, Inst variable);
// False for the workgroup size, unless every entry point that could come to use it is a compute shader.
bool is_usable_in_every_stage(Inst constant);

bool entry_point_may_run(const State& state, Inst entry_point, Inst inst);

// Nothing if the module has none, or several.
Inst only_entry_point(const Module& module);

}  // namespace morph
