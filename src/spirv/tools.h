#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spirv/words.h"

// Validation, assembly and disassembly: the only uses of SPIRV-Tools.
namespace morph {

struct ValidatorSettings {
  // A name that spirv-val's --target-env takes. Empty: the newest that the linked library has, for any client API.
  std::string target_env;
  bool before_hlsl_legalization = false;
  bool relax_block_layout = false;
  bool relax_logical_pointer = false;
  bool relax_struct_store = false;
  bool scalar_block_layout = false;
  bool skip_block_layout = false;

  bool is_vulkan() const { return target_env.starts_with("vulkan"); }
  // The same settings as arguments for spirv-val.
  std::vector<std::string> arguments() const;
  // Takes one of spirv-val's flags, such as "--scalar-block-layout". Throws Error for any but those above.
  void relax(std::string_view argument);
};

// The validator's complaint on one line, or nothing for a valid module. Throws Error for an unknown environment.
std::optional<std::string> validation_error(std::span<const Word> module, const ValidatorSettings& settings);

// Checks a module that the user gave, and returns `settings` with the environment filled in: the Vulkan version that
// the module's version implies if it passes that, else plain SPIR-V. Throws Error, naming `name`, if it is invalid.
ValidatorSettings validate_input(std::span<const Word> module, ValidatorSettings settings, std::string_view name);

// Numeric ids keep their numbers. The version is that of a "; Version: 1.N" comment, else the one that `target_env`
// implies, else the lowest from 1.3 up at which the module is valid. Throws Error, naming `name`.
Words assemble(std::string_view text, std::string_view name, const std::string& target_env = "");

// With raw ids, so that the text matches logs. A module that does not parse gives a comment that says why.
std::string disassemble(std::span<const Word> module);

std::string spirv_tools_version();

}  // namespace morph
