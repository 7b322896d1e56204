#pragma once

#include <functional>

#include "run/process/fork_server.h"

// Compiling the GLSL that a translator wrote.
namespace morph::hunt {

struct GlslangRun {
  // The command for a source file.
  std::function<std::vector<std::string>(const Path& source)> command;
  Path input;
  Path output;
  run::ProcessLimits limits;
};

// As running the command on the input, in a tenth of the time. It leaves files beside the input.
run::ProcessResult run_glslang_forked(run::ForkServers& servers, const GlslangRun& run);

// GLSL that means the same, but whose numbers and arrays glslang does not take for constants, and so cannot fold
// wrongly.
std::string with_constants_hidden(const std::string& glsl);

}  // namespace morph::hunt
