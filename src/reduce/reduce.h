#pragma once

#include <functional>

#include "engine/search/tester.h"
#include "run/inputs/inputs.h"
#include "spirv/tools.h"

// Cuts a module down to the smallest that a test still finds interesting. Unlike shrinking, it changes the result.
namespace morph::reduce {

struct Case {
  Words module;
  run::Inputs inputs;
};

// It is given only valid modules. An exception ends the reduction.
using CaseTest = std::function<bool(const Words& module, const run::Inputs& inputs)>;

enum class Running : uint8_t {
  // The test only compiles, so candidates may do anything when run.
  Never,
  // Each candidate has a result in the interpreter.
  OnFixedInputs,
  // The same, and the inputs are cut too.
  OnFewerInputs,
};

struct ReduceOptions {
  ValidatorSettings validator;
  Running running = Running::Never;
  TestLimits limits;
  // Called with the start and then with each smaller case that is interesting.
  std::function<void(const Words& module, const run::Inputs& inputs, uint32_t tests)> on_progress;
};

struct ReduceResult {
  // If not, nothing was reduced.
  bool start_is_interesting = false;
  Case best;
  uint32_t tests = 0;
  // It reached the limit on tests or was cancelled.
  bool stopped_early = false;
};

// The start is valid. Throws Error if it is to be run and has no result.
ReduceResult reduce(Case start, const CaseTest& test, const ReduceOptions& options);

// Of the module's disassembly, which has one for each instruction and each word of the header.
uint32_t line_count(const Words& module);

}  // namespace morph::reduce
