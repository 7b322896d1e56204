#pragma once

#include <string>
#include <vector>

// The command line as data, so that the man page and the completion scripts say what the parser does.
namespace morph::cli {

constexpr const char* kPurpose = "Finds bugs in SPIR-V compilers by rewriting shaders in ways that keep their result.";

struct OptionDescription {
  // Such as -o and --output. None for a positional argument.
  std::vector<std::string> names;
  // The name of a positional argument.
  std::string position;
  // Such as FILE, or the choices, as in "a|b". Empty for a flag.
  std::string value;
  std::string help;
  bool required = false;
  bool takes_many = false;
};

struct CommandDescription {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<OptionDescription> options;
};

struct ProgramDescription {
  // Those that --help lists.
  std::vector<CommandDescription> subcommands;
  // spirv-fuzz's command line.
  CommandDescription classic;
};

ProgramDescription describe_program();

std::string man_page(const ProgramDescription& program);
std::string bash_completion(const ProgramDescription& program);
std::string zsh_completion(const ProgramDescription& program);

}  // namespace morph::cli
