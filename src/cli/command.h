#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "spirv/tools.h"

namespace CLI {
class App;
}

namespace morph::cli {

// The options of one subcommand. It keeps CLI11, which is slow to compile, in one file.
// Names are CLI11's: "-o,--output" is an option and "module" a positional argument.
class Command {
 public:
  enum class Need : uint8_t { Optional, Required };

  explicit Command(CLI::App& app) : app_(&app) {}

  // T is std::string, Path, uint32_t, uint64_t, int32_t or double, or an optional of one, or a vector of the first two.
  // `value_name` is what --help calls the value.
  template <typename T>
  void option(const std::string& names, T& target, const std::string& value_name, const std::string& help,
              Need need = Need::Optional);
  void flag(const std::string& names, bool& target, const std::string& help);
  // --target-env and spirv-val's relaxations.
  void validator_options(ValidatorSettings& settings);
  // Shown at the end of --help: examples and exit statuses.
  void footer(const std::string& text);

 private:
  CLI::App* app_;
};

// Runs once the options are parsed, and gives the exit status. An Error becomes one line and status 1.
using Action = std::function<int()>;

// The exit statuses besides 0 and 1.
constexpr int kFoundFault = 2;
constexpr int kNoAnswer = 3;

// Each subcommand is a function in a file of its own, which declares its options and returns its action.
#define SUBCOMMAND(name, summary) Action name##_command(Command& command);
#include "cli/subcommands.def"
#undef SUBCOMMAND
// What runs when there is no subcommand.
Action classic_command(Command& command);

}  // namespace morph::cli
