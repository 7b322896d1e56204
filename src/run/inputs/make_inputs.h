#pragma once

#include "ir/module.h"
#include "run/inputs/inputs.h"
#include "run/inputs/style.h"
#include "run/inputs/uniform_values.h"

namespace morph::run {

// Of all buffers and images together.
constexpr uint64_t kMaxInputBytes = uint64_t{64} << 20;
constexpr uint32_t kMaxFramebufferSize = 1024;

struct InputOptions {
  // Seed 0 leaves specialisation constants at their defaults, in the first style.
  uint64_t seed = 0;
  // As Inputs::size.
  uint32_t size = 32;
  std::vector<UniformValue> pinned;
  // As Inputs::entry_point.
  std::string entry_point;
  // Otherwise the size in an inputs file comes first.
  bool overrides_size = false;
  Style style;
  // Gets the fields that the shader may read.
  std::vector<InputField>* fields = nullptr;

  uint64_t styled_seed() const {
    return seed ^ uint64_t { style.number } << 48;
  }
};

// Makes up everything that the module could read. A tame value depends on the seed, its binding or location and its
// type, never on ids or names. Throws Error if the module needs more than the limit.
Inputs make_inputs(const Module& module, const InputOptions& options = {});

// Adds made-up buffers, images, samplers and locations where `inputs` lacks them, and lengthens short buffers.
void complete_inputs(const Module& module, const InputOptions& options, Inputs& inputs);

}  // namespace morph::run
