#pragma once

#include "edit/refusal.h"
#include "edit/state.h"

// A new call brings code and variables within reach of entry points that did not reach them before.
namespace morph {

// Whether every entry point that reaches `user` may use the value. Only a global variable can be refused.
Refusal check_stages_allow_variable(const State& state, Function user, Inst value);

// Whether `caller` may call `callee`: it is no entry point, there is no recursion, and every entry point that reaches
// `caller` allows all that `callee` does, in dead blocks too.
Refusal check_new_call(const State& state, Function caller, Function callee);

// Adds the call, and completes the interfaces of the entry points that reach it.
void add_call(State& state, Inst site, Id result, Function callee, const Ids& arguments);

}  // namespace morph
