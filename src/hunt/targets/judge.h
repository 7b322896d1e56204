#pragma once

#include "hunt/targets/target.h"

// The rules that turn what a target did into a verdict. Each function concludes the observation that it is given.
namespace morph::hunt {

// For a run that was stopped at one of `limits`.
void judge_exhaustion(Observation& seen, run::ProcessResult::End end, const run::ProcessLimits& limits);

// Compares what running `module` gave with the original's result.
void judge_result(Observation& seen, const Words& module, const Shader& shader, run::DeviceChoices device);

// Whether `module` gives the original's result in the interpreter, but only after this many iterations in an
// invocation.
bool needs_iterations(const Words& module, const Shader& shader, uint64_t count);

// Runs the compiler's valid output for `module` in the interpreter, and compares that.
void judge_output(Observation& seen, const Words& module, const Shader& shader, const TargetSpec& target);

// Whether `module` is valid and, if `runs`, gives the original's result. A failure is our own bug.
Observation judge_variant(const Words& module, const Shader& shader, bool runs);

}  // namespace morph::hunt
