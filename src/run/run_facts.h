#pragma once

#include <optional>
#include <string>

#include "engine/original.h"
#include "run/inputs/inputs.h"

// Facts from a run: the blocks that one set of inputs never enters, and the values that it never varies.
namespace morph::run {

// Logs store it, so it never changes.
std::string hash_of_inputs(const Inputs& inputs);

// Records those facts, which makes the original's variants equivalent on these inputs only. Says why if there are none.
std::optional<std::string> bind_to_run(Original& original, const Inputs& inputs);

// Whether the log is bound to other inputs than these.
bool is_bound_elsewhere(const Log& log, const Inputs& inputs);

}  // namespace morph::run
