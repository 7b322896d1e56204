#pragma once

#include <vector>

#include "engine/generate.h"
#include "run/inputs/inputs.h"

// Seeds from the project's own files, and the checks that several targets share.
namespace morph::fuzz {

struct Example {
  Original original;
  Log log;
};

// The case of each .steps file, whose modules are small and between them have every shape that a kind cares about.
std::vector<Example> step_examples();

Original bundled_original(const std::string& file_name);

// Few enough to be quick. The original is its own donor.
Variant with_a_few_steps(const Original& original, uint64_t seed, uint32_t steps);

// Under the sanitizers, going through megabytes would pass for a hang.
bool are_small(const run::Inputs& inputs);

void require_valid(const Original& original, const Module& variant);

}  // namespace morph::fuzz
