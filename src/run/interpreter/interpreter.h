#pragma once

#include <string>
#include <vector>

#include "ir/module.h"
#include "run/comparison/outcome.h"
#include "run/inputs/inputs.h"

namespace morph::run {

// A scalar that has these bits each time it is computed.
struct FixedValue {
  Id id = 0;
  uint64_t bits = 0;
};

// Facts about a module, in a form that the interpreter checks as it runs. A false one gives Status::BrokenFact.
// Values that are undefined at the time are not compared.
struct Claims {
  struct Part {
    Id id = 0;
    Words path;
  };
  // Each time `later.id` is computed (for a phi, once all of its block's phis are), the two parts hold the same bits.
  // `earlier.id` is available there. Where both are constants, it is checked once.
  struct Synonym {
    Part later;
    Part earlier;
  };
  // Each time `result` is computed, it equals the opcode applied to the operands, which are available there.
  struct Equation {
    Id result = 0;
    spv::Op opcode = spv::OpNop;
    Ids operands;
  };

  Ids dead_blocks;
  std::vector<Synonym> synonyms;
  std::vector<Equation> equations;
  std::vector<FixedValue> fixed_values;
};

struct InterpreterOptions {
  // Instructions to execute, over all invocations, before the answer is "inconclusive".
  uint64_t fuel = 200'000'000;
  const Claims* claims = nullptr;
  // An uninitialised value that reaches an output gives undefined bytes, not undefined behaviour. A variant may compute
  // with what its original only passed along, and a comparison then sees whether any defined byte was lost.
  bool excuses_unset_outputs = false;
  // A branch on an undefined value goes one of its ways, instead of being undefined behaviour.
  bool follows_undefined_branches = false;
};

// Runs a valid module. Gives Result, UndefinedBehaviour, Inconclusive or BrokenFact, and never throws for a valid one.
Outcome interpret(const Module& module, const Inputs& inputs, const InterpreterOptions& options = {});

// What holds for one set of inputs on every conforming implementation, in the functions that the entry point can call.
struct Survey {
  // Why nothing is known. Empty if the lists are complete.
  std::string doubt;
  // Both are ordered by id.
  Ids unentered_blocks;
  std::vector<FixedValue> fixed_values;
};

Survey survey(const Module& module, const Inputs& inputs);

}  // namespace morph::run
