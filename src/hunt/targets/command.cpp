#include <fmt/format.h>

#include <memory>

#include "hunt/targets/compiler.h"
#include "hunt/targets/makers.h"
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

  Recipe recipe(const Words& module, const Trial& trial) const override {
    Recipe recipe = trial.baseline && trial.baseline->wrote_spirv ? validating_recipe(module, trial) : Recipe();
    recipe.compile = line_;
    return recipe;
  }

 private:
  Observation observe(const Words& module, const Trial& trial) override {
    const auto argv = run::shell_command("cd \"$1\" 2>/dev/null\n" + line_, {spec().folder});
    Observation seen = compile(module, argv, trial, {{"MORPH_IN", input_path()}, {"MORPH_OUT", output_path()}});
    if (seen.verdict != Verdict::Fine) return seen;
    // A compiler to another language is tested for everything but its output.
    if (read_output(seen) || (trial.baseline && trial.baseline->wrote_spirv)) check_output(seen, module, trial);
    return seen;
  }

  std::string line_ = with_variable(with_variable(spec().location, "{in}", "MORPH_IN"), "{out}", "MORPH_OUT");
};

}  // namespace

std::unique_ptr<Target> make_command(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel) {
  return std::make_unique<CommandTarget>(spec, scratch, cancel);
}

}  // namespace morph::hunt
