#include "hunt/results/script.h"

#include <fmt/ranges.h>

#include "hunt/text/messages.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

std::string program_lines(const std::vector<Recipe::Program>& programs) {
  std::string text;
  for (const Recipe::Program& program : programs) {
    text += fmt::format("[ -n \"${0}\" ] || {{ {0}={1}; [ -x \"${0}\" ] || {0}={2}; }}\n", program.variable,
                        shell_word(program.path), program.name);
  }
  return text;
}

std::string opening(const std::vector<Recipe::Program>& programs, std::string_view arguments) {
  std::string text = fmt::format("#!/bin/sh\n# Exits with status 0 while the bug shows.\n# Usage: ");
  for (const Recipe::Program& program : programs) text += fmt::format("[{}=PATH] ", program.variable);
  return text + fmt::format("reproduce.sh {}\nhere=$(dirname \"$0\")\n", arguments) + program_lines(programs);
}

// What the target prints each time that the bug shows, in any build.
std::string phrase_of(const Observation& seen, const TargetSort& sort) {
  const std::string message = sort.message_in(seen.log);
  if (const auto location = source_location(message)) return location->file;
  const std::string steady = fixed_phrase(seen.signature);
  for (const std::string& phrase : {steady, fixed_phrase(generalised(message))}) {
    if (seen.log.find(phrase) != std::string::npos && message.find(phrase) != std::string::npos) return phrase;
  }
  return "";
}

// A crash may come in a later call, which reads what the first wrote.
std::vector<std::string> commands_up_to_failure(const Observation& seen, const Recipe& recipe) {
  const bool is_about_output = seen.verdict == Verdict::InvalidOutput || seen.verdict == Verdict::WrongResult;
  return is_about_output || !seen.text.extension.empty() ? joined({recipe.compile}, recipe.checks)
                                                         : Flags{recipe.compile};
}

std::string final_check(const Evidence& evidence) {
  const Observation& seen = evidence.seen;
  if (seen.verdict == Verdict::InvalidOutput) {
    // From 126 up, the check itself did not run.
    return fmt::format("[ $status = 0 ] || exit 1\n{}\nstatus=$?\n[ $status -ge 1 ] && [ $status -lt 126 ]\n",
                       fmt::join(evidence.recipe.checks, " &&\n"));
  }
  const std::string phrase = phrase_of(seen, *evidence.finding.target.sort);
  // A shell's own words for a signal depend on the shell.
  const bool needs_phrase = !phrase.empty() && seen.exit_status < 128;
  return fmt::format("[ $status = {} ]{}\n", seen.exit_status,
                     needs_phrase ? fmt::format(" && grep -qF -e {} \"$work/log\"", shell_word(phrase)) : "");
}

std::string standalone_script(const Evidence& evidence) {
  const TargetSpec& target = evidence.finding.target;
  std::string text = opening(evidence.recipe.programs, "[MODULE]") + R"sh(work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
cp "${1:-$here/variant.spv}" "$work/variant.spv" || exit 1
export MORPH_IN="$work/variant.spv" MORPH_OUT="$work/out.spv"
ulimit -c 0
)sh";
  for (const auto& [name, value] : target.environment)
    text += fmt::format("export {}\n", shell_word(fmt::format("{}={}", name, value)));
  if (!target.folder.empty()) text += fmt::format("cd {} 2>/dev/null\n", shell_word(target.folder));
  const std::vector<std::string> lines = commands_up_to_failure(evidence.seen, evidence.recipe);
  const std::string commands =
      evidence.seen.verdict == Verdict::InvalidOutput ? lines[0] : fmt::format("{}", fmt::join(lines, " &&\n"));
  return text + fmt::format("(\n{}\n) >\"$work/log\" 2>&1\nstatus=$?\ncat \"$work/log\"\n", commands) +
         final_check(evidence);
}

std::string rechecking_script(const Evidence& evidence) {
  std::vector<Recipe::Program> programs = {
      {"spirv-morph", "SPIRV_MORPH", std::filesystem::read_symlink("/proc/self/exe")}};
  const TargetSpec& target = evidence.finding.target;
  std::string choice;
  if (target.sort->locator == &kProgram && !evidence.recipe.programs.empty()) {
    programs.push_back(evidence.recipe.programs[0]);
    choice = fmt::format("[ $# != 0 ] || set -- --target \"{}=${}\"\n", target.sort->name, programs[1].variable);
  }
  return opening(programs, "[--target TARGET]") + choice + "\"$SPIRV_MORPH\" recheck \"$here\" \"$@\"\n[ $? = 2 ]\n";
}

}  // namespace

std::vector<std::string> plain_commands(const Observation& seen, const Recipe& recipe, std::string_view module) {
  if (recipe.compile.empty()) return {};
  std::vector<std::string> lines = commands_up_to_failure(seen, recipe);
  for (std::string& line : lines) {
    line = replaced(replaced(line, "\"$MORPH_OUT\".", "out."), "\"$MORPH_OUT\"", "out.spv");
    line = replaced(line, "\"$MORPH_IN\"", module);
    for (const Recipe::Program& program : recipe.programs) {
      line = replaced(line, fmt::format("\"${}\"", program.variable), program.name);
    }
  }
  return lines;
}

std::string reproducing_script(const Evidence& evidence) {
  const bool shows_without_us = !evidence.recipe.compile.empty() && !evidence.seen.signature.empty();
  return shows_without_us ? standalone_script(evidence) : rechecking_script(evidence);
}

}  // namespace morph::hunt
