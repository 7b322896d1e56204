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

// What a module is, which decides the undefined values that give undefined bytes and not undefined behaviour.
enum class Subject : uint8_t {
  // Only those of an output, or a component of one, that was never set.
  Strict,
  // Also those that other inputs would avoid, such as pow of a negative number.
  Original,
  // Also uninitialised ones. A variant may compute with what its original only passed along, and a comparison then sees
  // whether any defined byte was lost.
  Variant,
  // All. A compiler may also divide, index and load ahead of the branch that guards that, so such a fault only poisons
  // its result. A branch on an undefined value goes one of its ways.
  CompilerOutput,
};

// What is known of the device that a run is to be compared with.
struct DeviceChoices {
  // Of a compute shader's subgroups, which are filled in order of the local index. 0 if it is not known.
  uint32_t subgroup_size = 0;
  // Whether the other run is in the interpreter too, and so samples, and computes what Vulkan gives no precision for,
  // in the same way.
  bool is_interpreter = false;
};
constexpr DeviceChoices kInterpreterDevice{32, true};

struct InterpreterOptions {
  // Instructions to execute, over all invocations, before the answer is "inconclusive".
  uint64_t fuel = 200'000'000;
  const Claims* claims = nullptr;
  Subject subject = Subject::Strict;
  DeviceChoices device;
  // For a compiler's output.
  bool flips_undefined_branches = false;
  bool notes_blocks = false;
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
