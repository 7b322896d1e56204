#pragma once

#include <string>

#include "ir/module.h"
#include "run/comparison/outcome.h"

namespace morph::run {

// An AmberScript that runs the shader on the inputs as our Vulkan runner does, and expects the outputs that the
// interpreter calls exact. If `expected` has no result, it expects nothing. Throws Error, with the reason alone, for
// what Amber cannot express.
std::string amber_script(const Module& module, const Inputs& inputs, const Outcome& expected);

}  // namespace morph::run
