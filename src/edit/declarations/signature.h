#pragma once

#include "edit/refusal.h"
#include "edit/state.h"

// Changing the parameters of a function, and what may be passed for them.
namespace morph {

// A universal limit in the specification.
constexpr size_t kMaxFunctionParameters = 255;

// Whether the function exists, and only calls in this module rely on its parameters.
Refusal check_signature_may_change(Function function);

// The rules on where a pointer may come from bind untyped ones too, and we do not follow those.
Refusal check_is_no_untyped_pointer(const State& state, Inst argument);

// Whether the value may be passed for a parameter of that type, by a call at `site`.
Refusal check_argument(const State& state, Inst argument, Type type, Inst site);

// Whether the id is a parameter that an instruction in the entry block may define instead.
Refusal check_parameter_may_go(const State& state, Inst parameter);

// The word that holds the parameter's argument in each call.
uint32_t argument_word(Inst parameter);

// Makes the parameter an instruction right after the function's variables. It keeps its id and its decorations.
void define_in_body(Module& module, Inst parameter, spv::Op opcode, const Words& operands);

// Gives the function the type that matches its parameters as they now are: one that exists, else its own if nothing
// else uses that, else a new one named `fresh_id`. A type that loses its last user goes.
void update_function_type(Module& module, Function function, Id fresh_id);

}  // namespace morph
