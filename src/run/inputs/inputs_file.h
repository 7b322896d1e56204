#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "run/inputs/make_inputs.h"

// Inputs as JSON. docs/running.md describes the format.
namespace morph::run {

// Version 2 adds instances, levels, samples, points, addressed memory and the inputs of the later stages. Inputs that
// have none of them are written as version 1.
constexpr uint32_t kInputsFormatVersion = 2;
// Room for the text of kMaxInputBytes.
constexpr size_t kMaxInputsFileBytes = 1024 * kMebibyte;

// The module only lends names and types to the text: it loads the same with any variant.
std::string inputs_as_json(const Module& module, const Inputs& inputs);

struct LoadedInputs {
  Inputs inputs;
  // A line for each entry that matches nothing in the module.
  std::vector<std::string> warnings;
};

// Our format or a GraphicsFuzz shader job. What the text leaves out is made up from `options`, except that
// specialisation constants keep their defaults. Throws Error, naming `name`, also if it contradicts a pinned value.
LoadedInputs parse_inputs(std::string_view text, std::string_view name, const Module& module,
                          const InputOptions& options = {});

}  // namespace morph::run
