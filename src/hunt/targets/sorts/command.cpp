#include <fmt/format.h>

#include <memory>

#include "base/error.h"
#include "hunt/targets/compiler.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

// The paths travel in the environment, so that a shell never reads them as code, even a nested one.
std::string with_variable(std::string line, std::string_view mark, std::string_view variable) {
  for (const char* quote : {"'", "\"", ""}) {
    line = replaced(line, fmt::format("{0}{1}{0}", quote, mark), fmt::format("\"${}\"", variable));
  }
  return line;
}

class CommandTarget : public Compiler {
 public:
  using Compiler::Compiler;

  Recipe recipe(const Words& module, const Trial& trial, const Words& output) const override {
    Recipe recipe;
    recipe.add(spec().launcher.empty() ? line_ : shell_words(joined(spec().launcher, run::shell_command(line_))));
    if (trial.baseline && trial.baseline->wrote_spirv) add_validation(recipe, module, trial, output);
    return recipe;
  }

 private:
  Observation observe(const Words& module, const Trial& trial) override {
    write_input(module);
    const auto argv = joined(spec().launcher, run::shell_command("cd \"$1\" 2>/dev/null\n" + line_, {spec().folder}));
    Observation seen = compile(argv, trial, {{"MORPH_IN", input_path()}, {"MORPH_OUT", output_path()}});
    if (seen.verdict != Verdict::Fine) return seen;
    // A compiler to another language is tested for everything but its output.
    if (read_output(seen) || (trial.baseline && trial.baseline->wrote_spirv)) check_output(seen, module, trial);
    return seen;
  }

  std::string line_ = with_variable(with_variable(spec().location, kIn, "MORPH_IN"), kOut, "MORPH_OUT");
};

void take_line(TargetSpec& spec, const std::string& line, const Path& folder) {
  if (line.find(kIn) == std::string::npos) fail("'command={}': a command needs {{in}}", printable(line));
  spec.location = line;
  spec.folder = folder;
}

constexpr Locator kCommandLine{"=LINE", take_line, [](const TargetSpec& /*bare*/) { return std::vector<TargetSpec>(); },
                               [](TargetSpec& /*spec*/) {}};

}  // namespace

const TargetSort& sorts::command() {
  static const TargetSort sort{
      .name = "command", .locator = &kCommandLine, .diet = TargetSort::Diet::Anything, .make = make_as<CommandTarget>};
  return sort;
}

}  // namespace morph::hunt
