#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "run/process/process.h"

namespace morph::hunt {

constexpr uint32_t kConfigFormatVersion = 1;

// A compiler's arguments for one run.
using Flags = std::vector<std::string>;

struct TargetSort;

struct TargetSpec {
  const TargetSort* sort = nullptr;
  // Safe in a file name.
  std::string name;
  // The program, the driver's manifest or the command line.
  std::string location;
  run::Environment environment;
  // The words that go before the program, or before a driver's worker.
  std::vector<std::string> launcher;
  // A driver's device, by its number or a part of its name, or the chip that a shim stands for.
  std::string device;
  // A shell line that prints its version.
  std::string version_command;
  // The least CPU time and resident memory that count as too much.
  double timeout_seconds = 2;
  uint32_t memory_mebibytes = 1024;
  // If not empty, each run takes one of these instead of the target's own choice.
  std::vector<Flags> flags;
  // A failure that prints one of these is no finding.
  std::vector<std::string> ignore;
  // If not empty, the versions and capabilities that variants may ask for, instead of the target's own.
  std::vector<std::string> allow;
  // It is meant to fix specialisation constants at their defaults. Some sorts always are.
  bool fixes_specialisations = false;
  // Where a command runs.
  Path folder;
  // Filled in by resolve_targets.
  std::string version;

  bool is_driver() const;
  bool runs_shaders() const;
  bool is_self() const;
  bool takes_only_kernels() const;
  // Whether each could show the other's bugs.
  bool is_like(const TargetSpec& other) const { return sort == other.sort || (is_driver() && other.is_driver()); }
  // As --target takes it.
  std::string text() const;
};

// The rest throw Error.

void require_safe_name(const std::string& name);
// A launcher as a shell would split it, though no command in it is run.
std::vector<std::string> parse_launcher(const std::string& line);
// Relative paths in it are taken from `folder`. Other settings come from `defaults`.
TargetSpec parse_target(const std::string& text, const Path& folder, TargetSpec defaults = {});
std::vector<TargetSpec> read_config(const Path& path, const TargetSpec& defaults);

// The compilers and drivers that work on this machine.
std::vector<TargetSpec> installed_targets(const TargetSpec& defaults);
// Whether the one that a hunt would give this sort and name is among them. If it is a driver, sets its location.
bool find_installed(TargetSpec& spec);
TargetSpec self_target();
// A target of the sort with this name, such as "spirv-opt" or "command", with no location.
TargetSpec target_of_sort(const std::string& sort);

// Finds each program, starts each driver, reads their versions, and gives each target a name of its own.
void resolve_targets(std::vector<TargetSpec>& targets);

// In the form of a config file's entry, with the version and the folder.
nlohmann::json spec_as_json(const TargetSpec& spec);
TargetSpec spec_from_json(const nlohmann::json& entry);

}  // namespace morph::hunt
