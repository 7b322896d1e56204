#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/comparison/compare.h"
#include "run/inputs/make_inputs.h"
#include "run/interpreter/interpreter.h"

// Several sets of inputs for one shader, on each of which it is defined.
namespace morph::run {

// What every set keeps.
struct InputBasis {
  InputOptions options;
  // The user's inputs file, if there is one. The sets differ only in what it leaves out.
  std::optional<std::string> text;
  std::string name;

  // Throws Error.
  Inputs in_style(const Module& module, const Style& style, std::vector<InputField>* fields = nullptr) const;
};

// The most fuel that an original gets, which leaves room for many times as much.
constexpr uint64_t kMostFuelOfOriginal = uint64_t{1} << 26;

// Runs an original for comparing with other runs.
Outcome interpret_original(const Module& module, const Inputs& inputs, DeviceChoices device = kInterpreterDevice);

// Tame values come first, then boundary and wide ones, more workgroups and instances, mip chains and other
// specialisations, and last those that only enter new blocks. One that makes the shader undefined or breaks a claim is
// repaired, or else left out. If none is left, it gives the basis's own style. Throws Error if that cannot be made.
std::vector<Style> choose_input_sets(const Module& module, const InputBasis& basis, const Claims* claims = nullptr,
                                     size_t most = SIZE_MAX);

}  // namespace morph::run
