#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "base/files.h"

// Checks of arguments that several subcommands make before any long work. Each throws Error.
namespace morph::cli {

inline void check_count(std::string_view flag, uint64_t value, uint64_t most) {
  if (value == 0 || value > most) fail("{} must be from 1 to {}", flag, most);
}

inline void check_spares_module(const Path& output, const Path& module) {
  std::error_code missing;
  if (std::filesystem::equivalent(output, module, missing)) fail("{}: it would replace the module", output.string());
}

}  // namespace morph::cli
