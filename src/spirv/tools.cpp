#include "spirv/tools.h"

#include <algorithm>
#include <array>
#include <spirv-tools/libspirv.hpp>

#include "base/error.h"
#include "spirv/declaration_limits.h"
#include "spirv/environment.h"
#include "spirv/nesting_limit.h"

namespace morph {
namespace {

constexpr Word kNewestMinorVersion = minor_version_of(kNewestVersion);

struct ValidatorFlag {
  const char* argument;
  bool ValidatorSettings::*setting;
  void (spvtools::ValidatorOptions::*enable)(bool);
};

constexpr std::array<ValidatorFlag, 6> kValidatorFlags = {{
    {"--before-hlsl-legalization", &ValidatorSettings::before_hlsl_legalization,
     &spvtools::ValidatorOptions::SetBeforeHlslLegalization},
    {"--relax-block-layout", &ValidatorSettings::relax_block_layout, &spvtools::ValidatorOptions::SetRelaxBlockLayout},
    {"--relax-logical-pointer", &ValidatorSettings::relax_logical_pointer,
     &spvtools::ValidatorOptions::SetRelaxLogicalPointer},
    {"--relax-struct-store", &ValidatorSettings::relax_struct_store, &spvtools::ValidatorOptions::SetRelaxStructStore},
    {"--scalar-block-layout", &ValidatorSettings::scalar_block_layout,
     &spvtools::ValidatorOptions::SetScalarBlockLayout},
    {"--skip-block-layout", &ValidatorSettings::skip_block_layout, &spvtools::ValidatorOptions::SetSkipBlockLayout},
}};

spv_target_env parse_environment(const std::string& name) {
  spv_target_env environment = SPV_ENV_UNIVERSAL_1_6;
  if (!name.empty() && !spvParseTargetEnv(name.c_str(), &environment)) {
    fail("unknown target environment '{}'; try vulkan1.1 or spv1.3", name);
  }
  return environment;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!space || (!line.empty() && line.back() != ' ')) line += space ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

// A SPIRV-Tools context that keeps the first error.
struct Toolbox {
  explicit Toolbox(const std::string& environment) : tools(parse_environment(environment)) {
    tools.SetMessageConsumer(
        [this](spv_message_level_t level, const char*, const spv_position_t& at, const char* text) {
          if (level > SPV_MSG_ERROR || !error.empty()) return;
          error = on_one_line(text);
          line = at.line + 1;
        });
  }

  spvtools::SpirvTools tools;
  std::string error;
  size_t line = 0;
};

// The parser says "Invalid ..." of an opcode or enumerant that it has never heard of.
bool names_unknown_feature(std::string_view error) {
  return error.starts_with("Invalid opcode") || error.starts_with("Invalid extended instruction number") ||
         (error.starts_with("Invalid ") && error.find(" operand: ") != std::string_view::npos);
}

std::optional<Word> minor_version_in_comment(std::string_view text) {
  constexpr std::string_view kMarker = "; Version: 1.";
  const size_t at = text.find(kMarker);
  if (at == std::string_view::npos || at + kMarker.size() == text.size()) return std::nullopt;
  const auto minor = static_cast<Word>(text[at + kMarker.size()] - '0');
  return minor <= kNewestMinorVersion ? std::optional(minor) : std::nullopt;
}

}  // namespace

std::vector<std::string> ValidatorSettings::arguments() const {
  std::vector<std::string> words;
  if (!target_env.empty()) words = {"--target-env", target_env};
  for (const ValidatorFlag& flag : kValidatorFlags) {
    if (this->*flag.setting) words.emplace_back(flag.argument);
  }
  return words;
}

void ValidatorSettings::relax(std::string_view argument) {
  const auto flag = std::ranges::find(kValidatorFlags, argument, &ValidatorFlag::argument);
  if (flag == kValidatorFlags.end()) fail("unknown validator flag '{}'; try --scalar-block-layout", argument);
  this->*flag->setting = true;
}

std::optional<std::string> validation_error(std::span<const Word> module, const ValidatorSettings& settings) {
  spvtools::ValidatorOptions options;
  for (const ValidatorFlag& flag : kValidatorFlags) {
    if (settings.*flag.setting) (options.*flag.enable)(true);
  }
  // Making up names for ids takes a whole pass, and raw ids match the log.
  options.SetFriendlyNames(false);
  Toolbox toolbox(settings.target_env);
  try {
    if (toolbox.tools.Validate(module.data(), module.size(), options)) return std::nullopt;
  } catch (const std::out_of_range&) {
    // SPIRV-Tools 2026.4 throws while it quotes the faulty line from a DebugSource that has no text.
    return "the validator found a fault, and failed while it described it";
  }
  return toolbox.error;
}

ValidatorSettings validate_input(std::span<const Word> module, ValidatorSettings settings, std::string_view name) {
  const Word version = module.size() > 1 ? module[1] : 0;
  if (version > kNewestVersion) {
    fail("{}: SPIR-V {}.{} is newer than the linked SPIRV-Tools ({})", name, version >> 16, minor_version_of(version),
         spirv_tools_version());
  }
  check_declaration_limits(module, name);
  check_nesting_limit(module, name);
  if (settings.target_env.empty()) {
    settings.target_env = environment_for(version, true);
    if (!validation_error(module, settings)) return settings;
    settings.target_env = environment_for(version, false);
  }
  const auto error = validation_error(module, settings);
  if (!error) return settings;
  if (names_unknown_feature(*error)) {
    fail("{}: damaged, or newer than the linked SPIRV-Tools ({}): {}", name, spirv_tools_version(), *error);
  }
  fail("{}: not valid for {} (SPIRV-Tools {}): {}", name, settings.target_env, spirv_tools_version(), *error);
}

Words assemble(std::string_view text, std::string_view name, const std::string& target_env) {
  const auto stated = minor_version_in_comment(text);
  Toolbox toolbox(stated ? fmt::format("spv1.{}", *stated) : target_env);
  Words words;
  if (!toolbox.tools.Assemble(std::string(text), &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) {
    fail("{}:{}: neither a SPIR-V binary nor SPIR-V assembly: {}", name, toolbox.line, toolbox.error);
  }
  if (stated || !target_env.empty()) return words;
  check_declaration_limits(words, name);
  check_nesting_limit(words, name);
  const ValidatorSettings any_layout{.target_env = "", .skip_block_layout = true};
  for (Word minor = 3; minor <= kNewestMinorVersion; ++minor) {
    words[1] = spirv_version(1, minor);
    if (!validation_error(words, any_layout)) break;
  }
  return words;
}

std::string disassemble(std::span<const Word> module) {
  Toolbox toolbox("");
  std::string text;
  if (toolbox.tools.Disassemble(module.data(), module.size(), &text, SPV_BINARY_TO_TEXT_OPTION_NONE)) return text;
  return "; cannot be disassembled: " + toolbox.error + "\n";
}

std::string spirv_tools_version() { return spvSoftwareVersionString(); }

}  // namespace morph
