#pragma once

#include "ir/module.h"
#include "run/inputs/inputs.h"

// A translator may rename an entry point, split or combine samplers, number bindings anew and fix specialisation
// constants at their defaults. None of that changes what the shader computes.
namespace morph::hunt {

// One way to give a translator's output the inputs of the module that it read.
struct Reading {
  // With that module's bindings.
  Words output;
  run::Inputs inputs;
};

struct Readings {
  // Likeliest first.
  std::vector<Reading> all;
  // If so, the right one is among them.
  bool is_complete = true;
};

// `may_renumber`: bindings that look the same need not be.
Readings readings_of(const Module& input, const Words& output, const run::Inputs& inputs, bool may_renumber);

// Without the specialisations whose constants the output no longer has.
run::Inputs without_frozen_specialisations(run::Inputs inputs, const Module& output);

}  // namespace morph::hunt
