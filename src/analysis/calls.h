#pragma once

#include <vector>

#include "ir/module.h"

// The call graph, read upwards from use lists so that it needs no cache.
namespace morph {

// The OpFunctionCall instructions that name the function.
std::vector<Inst> calls_to(Function function);
// The function itself, and every function that calls it, directly or not.
std::vector<Function> with_callers(Function function);
// Whether `from` is `to` or calls it, directly or not.
bool reaches(Function from, Function to);

bool is_entry_point(Function function);
// The OpEntryPoint instructions from which the function can be called.
std::vector<Inst> entry_points_reaching(Function function);
// Whether something outside the module, or an instruction other than a call, relies on its signature.
bool has_fixed_signature(Function function);

}  // namespace morph
