#pragma once

#include <span>

#include "cli/command.h"
#include "hunt/results/results.h"

// What the subcommands that work on findings share.
namespace morph::cli {

struct OutputArguments {
  bool json = false;
  Path junit;

  void declare(Command& command);
  // Throws Error, before any long work, if the file could not be written once `folder` has been made.
  void check(const Path& folder = {}) const;
  // Prints the summary and writes the file. Gives the exit status.
  int present(const hunt::Results& results) const;
};

struct TargetArguments {
  std::vector<std::string> targets;
  Path config;
  std::string launcher;
  std::string device;
  std::string version_command;

  void declare(Command& command, const std::string& when_absent);
  // Not yet resolved. Throws Error.
  std::vector<hunt::TargetSpec> read(hunt::TargetSpec defaults = {}) const;
};

// On standard error.
void print_damage(std::span<const std::string> damage);

// Two lines: its name and title, and what happened.
std::string finding_lines(const hunt::Finding& finding);

}  // namespace morph::cli
