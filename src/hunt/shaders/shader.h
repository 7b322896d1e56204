#pragma once

#include <memory>

#include "engine/original.h"
#include "run/comparison/outcome.h"

namespace morph::hunt {

// An original that is bound to its inputs, with what the interpreter says of it.
struct Shader {
  Original original;
  run::Inputs inputs;
  run::Outcome expected;
  // Why its results cannot be judged. Empty if they can.
  std::string unjudged_because;
  // Enough for the interpreter to run it.
  uint64_t fuel = 0;
  // The same shader with the facts from a run on its inputs. Null if there are none.
  std::shared_ptr<const Shader> with_run_facts;

  bool is_judged() const { return unjudged_because.empty(); }
};

// The shaders among and below `places`, in order. Throws Error for a place that is missing or holds none.
std::vector<Path> shader_files(const std::vector<Path>& places);

// SPIR-V, assembly or GLSL, with the facts and inputs beside it. `size` is the framebuffer's side for made-up inputs.
// Throws Error.
Shader read_shader(const Path& path, const ValidatorSettings& settings, uint32_t size);

Shader make_shader(Original original, run::Inputs inputs);

bool ran_out_of_fuel(const run::Outcome& outcome);

// Interprets with more and more fuel, up to a limit that leaves room for many times as much. `fuel` gets the last.
run::Outcome interpret_measuring_fuel(const Module& module, const run::Inputs& inputs, uint64_t& fuel);

}  // namespace morph::hunt
