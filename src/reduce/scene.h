#pragma once

#include "analysis/analyses.h"
#include "reduce/reduce.h"

namespace morph::reduce {

// The case that one reduction lists its cuts for.
struct Scene {
  Scene(const Words& words, const run::Inputs& case_inputs, Running how_it_runs);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  bool runs() const { return running != Running::Never; }

  const Module module;
  const run::Inputs& inputs;
  const Running running;
  Analyses analyses;
  // Both are in the module's order. The code is all that functions hold, and the declarations are the rest.
  std::vector<Inst> declarations;
  std::vector<Inst> code;
};

// Whether the use only says something about its id, and so goes when that does.
bool is_mere_mention(Use use);
// All the others.
std::vector<Use> real_uses(Inst def);

// The instructions that are present now, in no particular order.
std::vector<Inst> instructions_of(const Module& module);

}  // namespace morph::reduce
