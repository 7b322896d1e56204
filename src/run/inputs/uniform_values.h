#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"
#include "run/inputs/inputs.h"

// Single numbers in uniform buffers, as constant-uniform facts name them.
namespace morph::run {

struct UniformValue {
  uint32_t set = 0;
  uint32_t binding = 0;
  // From the block's struct. For an array of blocks, the first index picks the block.
  Words path;
  // As the operands of an OpConstant.
  Words words;

  bool operator==(const UniformValue&) const = default;
};

// The 32- and 64-bit numbers of the read-only uniform buffers that have a binding to themselves: at most `limit`,
// shared evenly among the buffers.
std::vector<UniformValue> uniform_values(const Module& module, const Inputs& inputs, size_t limit = 64);

// Both of these pass over a value that names no number in the module's buffers, or has the wrong number of words.
void pin_values(const Module& module, const std::vector<UniformValue>& pinned, Inputs& inputs);
// One line about the first value that `inputs` does not hold.
std::optional<std::string> contradiction(const Module& module, const std::vector<UniformValue>& pinned,
                                         const Inputs& inputs);

}  // namespace morph::run
