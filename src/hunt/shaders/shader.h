#pragma once

#include <memory>

#include "hunt/shaders/sources.h"
#include "run/input_sets.h"

namespace morph::hunt {

// An original that is bound to its inputs, with what the interpreter says of it.
struct Shader {
  Original original;
  run::Inputs inputs;
  run::Outcome expected;
  // Why its results cannot be judged. Empty if they can.
  std::string unjudged_because;
  // The same shader with the facts from a run on its inputs. Null if there are none.
  std::shared_ptr<const Shader> with_run_facts;

  bool is_judged() const { return unjudged_because.empty(); }
  // Roughly what it takes in memory.
  size_t bytes() const;
};

// An original before it is bound to any inputs.
struct ShaderFile {
  Original original;
  run::InputBasis basis;
  // About its inputs file.
  std::vector<std::string> warnings;
};

// With the facts and inputs beside it. `size` is the framebuffer's side for made-up inputs. Throws Error.
ShaderFile read_shader_file(const ShaderSource& source, const ValidatorSettings& settings, uint32_t size);
// At least one.
std::vector<run::Style> input_sets_of(const ShaderFile& file, size_t most = SIZE_MAX);
Shader shader_on(const ShaderFile& file, const run::Style& input_set);
Shader with_run_facts(Shader shader);
// All of those, for the first set of inputs.
Shader read_shader(const Path& path, const ValidatorSettings& settings, uint32_t size);

Shader make_shader(Original original, run::Inputs inputs);

}  // namespace morph::hunt
