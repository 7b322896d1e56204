#include <fmt/ranges.h>

#include <algorithm>

#include "cli/description.h"

namespace morph::cli {
namespace {

// The words that the option takes, with spaces between them. Empty if it has no fixed set.
std::string choices_of(const OptionDescription& option) {
  std::string choices = option.value.find('|') == std::string::npos ? "" : option.value;
  std::ranges::replace(choices, '|', ' ');
  return choices;
}

bool takes_path(const OptionDescription& option) {
  constexpr std::array kPathValues = {"FILE", "FOLDER", "LOG", "MANIFEST", "PATH", "PREFIX", "WORD"};
  return std::ranges::count(kPathValues, option.value) != 0;
}

std::string bash_case(const CommandDescription& command) {
  std::string values;
  std::vector<std::string> names;
  for (const OptionDescription& option : command.options) {
    names.insert(names.end(), option.names.begin(), option.names.end());
    if (option.names.empty() || option.value.empty() || takes_path(option)) continue;
    values += fmt::format("        {}) words='{}' ;;\n", fmt::join(option.names, " | "), choices_of(option));
  }
  return fmt::format("    {})\n      options='{}'\n      case $previous in\n{}      esac\n      ;;\n",
                     command.name.empty() ? "*" : command.name, fmt::join(names, " "), values);
}

// For use between single quotes, inside a specification for _arguments or _describe.
std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == ':' || c == '\\') escaped += '\\';
    escaped += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return escaped;
}

std::string zsh_value(const OptionDescription& option) {
  if (option.value.empty()) return "";
  const std::string choices = choices_of(option);
  const std::string action = takes_path(option) ? "_files" : choices.empty() ? " " : "(" + choices + ")";
  return fmt::format(":{}:{}", zsh_text(option.names.empty() ? option.position : option.value), action);
}

std::string zsh_case(const CommandDescription& command) {
  std::string text = command.name.empty() ? "  *)\n" : "  " + command.name + ")\n    shift words\n    ((CURRENT--))\n";
  text += "    _arguments -S";
  for (const OptionDescription& option : command.options) {
    const char* repeats = option.takes_many ? "*" : "";
    if (option.names.empty()) text += fmt::format(" \\\n      '{}{}'", repeats, zsh_value(option));
    for (const std::string& name : option.names) {
      const char* joint = !option.value.empty() && name.starts_with("--") ? "=" : "";
      text += fmt::format(" \\\n      '{}{}{}[{}]{}'", repeats, name, joint, zsh_text(option.help), zsh_value(option));
    }
  }
  return text + "\n    ;;\n";
}

}  // namespace

std::string bash_completion(const ProgramDescription& program) {
  std::string cases;
  std::string subcommands;
  for (const CommandDescription& command : program.subcommands) {
    cases += bash_case(command);
    subcommands += command.name + " ";
  }
  return fmt::format(R"sh(_spirv_morph() {{
  local current=$2 previous=$3 options words=paths
  # Bash splits --option=value at the sign.
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  case ${{COMP_WORDS[1]}} in
{}{}  esac
  if [[ $words != paths ]]; then
    compopt +o default 2>/dev/null
  elif [[ $current == -* ]]; then
    words=$options
  elif ((COMP_CWORD == 1)); then
    words='{}'
  else
    words=
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _spirv_morph spirv-morph
)sh",
                     cases, bash_case(program.classic), subcommands);
}

std::string zsh_completion(const ProgramDescription& program) {
  std::string cases;
  std::string subcommands;
  for (const CommandDescription& command : program.subcommands) {
    cases += zsh_case(command);
    subcommands += fmt::format("    '{}:{}'\n", command.name, zsh_text(command.summary));
  }
  return fmt::format(R"sh(#compdef spirv-morph

if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
  local -a subcommands=(
{}  )
  _describe subcommand subcommands || _files
  return
fi

case $words[2] in
{}{}esac
)sh",
                     subcommands, cases, zsh_case(program.classic));
}

}  // namespace morph::cli
