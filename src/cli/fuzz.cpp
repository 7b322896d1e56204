#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>

#include "base/error.h"
#include "base/limits.h"
#include "cli/allow.h"
#include "cli/command.h"
#include "cli/output.h"
#include "engine/donor_files.h"
#include "engine/generate.h"
#include "log/log_file.h"
#include "run/inputs/inputs_file.h"
#include "run/run_facts.h"
#include "run/subject.h"

namespace morph::cli {
namespace {

struct FuzzArguments {
  Path input;
  Path output;
  Path facts;
  Path inputs;
  bool run_facts = false;
  std::optional<Path> donors;
  bool no_donors = false;
  std::optional<uint64_t> seed;
  std::optional<uint32_t> count;
  std::vector<std::string> allow;
  GenerateOptions generate;
  ValidatorSettings validator;
  bool json = false;
};

// With --count, -o is a folder, or a name that gains the seed before its extension.
Path variant_path(const FuzzArguments& arguments, uint64_t seed) {
  const Path& output = arguments.output;
  const bool names_module = output.extension() == ".spv" || output.extension() == ".spvasm";
  if (std::filesystem::is_directory(output) || (arguments.count && !names_module)) {
    return output / fmt::format("{}.{}.spv", arguments.input.stem().string(), seed);
  }
  if (arguments.count.value_or(1) == 1) return output;
  return Path(output).replace_extension(fmt::format(".{}{}", seed, output.extension().string()));
}

// Gives the inputs as JSON if the original now has facts from a run on them, and otherwise nothing.
std::string bind_original(Original& original, const FuzzArguments& arguments) {
  if (arguments.inputs.empty() && !arguments.run_facts) return "";
  const std::string name = arguments.inputs.string();
  const run::InputOptions made_up{.pinned = run::pinned_values(original.state.facts)};
  const Module& module = original.state.module;
  const run::Inputs inputs =
      name.empty()
          ? run::make_inputs(module, made_up)
          : run::parse_inputs(read_file(arguments.inputs, run::kMaxInputsFileBytes), name, module, made_up).inputs;
  run::bind_to_inputs(original, inputs, name.empty() ? "the made-up inputs" : name);
  if (!arguments.run_facts) return "";
  const auto doubt = run::bind_to_run(original, inputs);
  if (doubt) fmt::print(stderr, "Warning: a run of {} gives no facts: {}\n", original.name, *doubt);
  return doubt ? "" : run::inputs_as_json(module, inputs);
}

int fuzz(FuzzArguments& arguments) {
  GenerateOptions& options = arguments.generate;
  if (options.steps && (*options.steps == 0 || *options.steps > kMaxSteps)) {
    fail("--steps must be from 1 to the limit of {}", kMaxSteps);
  }
  if (arguments.count == 0U) fail("--count must be at least 1");
  if (arguments.run_facts && options.classic)
    fail("--run-facts cannot go with --classic: spirv-fuzz lacks these facts");
  options.features = within(arguments.validator.target_env, parse_features(arguments.allow));
  Original original = read_original(arguments.input, arguments.validator, arguments.facts);
  const std::string bound_inputs = bind_original(original, arguments);
  Donors donors;
  if (!arguments.no_donors)
    donors = arguments.donors ? read_donors(*arguments.donors, arguments.validator) : bundled_donors();
  options.donors = &donors;
  for (const Donor& donor : donors.all) {
    const auto reason = arguments.donors ? why_passed_over(donor, original.state) : std::nullopt;
    if (reason) fmt::print(stderr, "Passing over the donor {}: {}.\n", donor.name, *reason);
  }

  const uint64_t first_seed = arguments.seed ? *arguments.seed : std::random_device()();
  const Path first_path = variant_path(arguments, first_seed);
  std::error_code reported_below;
  if (first_path.parent_path() / "" == arguments.output / "")
    std::filesystem::create_directories(arguments.output, reported_below);
  check_output(first_path, arguments.input);

  nlohmann::json variants = nlohmann::json::array();
  for (uint32_t i = 0; i < arguments.count.value_or(1); ++i) {
    options.seed = first_seed + i;
    const Variant variant = generate(original, options);
    const Path path = variant_path(arguments, options.seed);
    const Path inputs_path = bound_inputs.empty() ? Path() : Path(path).replace_extension(".inputs.json");
    std::vector<FileContent> beside;
    if (!inputs_path.empty()) beside.push_back({inputs_path, bound_inputs});
    write_variant(original, variant, path, beside);
    const int steps = variant.log.transformation_size();
    if (arguments.json) {
      variants.push_back({{"module", path},
                          {"log", log_path_for(path)},
                          {"seed", options.seed},
                          {"steps", steps},
                          {"target_env", admitting(variant.words, original.validator).target_env}});
      if (!inputs_path.empty()) variants.back()["bound_inputs"] = inputs_path;
    } else {
      fmt::print("{}: {} steps, seed {}{}{}\n", path.string(), steps, options.seed,
                 inputs_path.empty() ? "" : ", equivalent only on ", inputs_path.string());
    }
  }
  if (arguments.json) print_json({{"target_env", original.validator.target_env}, {"variants", variants}});
  return 0;
}

}  // namespace

Action fuzz_command(Command& command) {
  auto arguments = std::make_shared<FuzzArguments>();
  GenerateOptions& options = arguments->generate;
  command.option("module", arguments->input, "FILE", "The original: SPIR-V, binary or assembly",
                 Command::Need::Required);
  command.option("-o,--output", arguments->output, "PATH",
                 "The variant; its log goes beside it. With --count, a folder", Command::Need::Required);
  command.option("--seed", arguments->seed, "N", "Default: a random one, which is printed and logged");
  command.option("--steps", options.steps, "N", "Default: drawn from 600 to 2,000");
  command.option("--count", arguments->count, "N", "Makes N variants, from consecutive seeds");
  command.option(
      "--donors", arguments->donors, "PATH",
      "Modules to copy functions from: a folder, or a file with one path a line. Default: the bundled shaders");
  command.flag("--no-donors", arguments->no_donors, "Copies no functions");
  command.option("--facts", arguments->facts, "FILE", "Default: the .facts file beside the module, if there is one");
  command.option("--inputs", arguments->inputs, "FILE",
                 "Inputs, as 'run' saves them, or a GraphicsFuzz shader job. Their uniform values become facts, so the "
                 "variants are equivalent on those values only");
  command.flag("--run-facts", arguments->run_facts,
               "Runs the original on --inputs, or on made-up ones, and uses the code that never runs and the values "
               "that never vary. The variants are equivalent on those inputs only, which are saved beside each");
  command.option("--kind", options.only_kinds, "NAME", "Proposes only this kind, and what it needs. Repeatable");
  declare_allow(command, arguments->allow, "none");
  command.flag("--all-kinds", options.all_proposers, "Proposes every kind, instead of a random subset");
  command.flag("--classic", options.classic, "Keeps to the 88 kinds that spirv-fuzz can replay");
  command.flag("--inexact-floats", options.inexact_floats,
               "Also takes steps that Vulkan allows but that can change a float's bits");
  command.flag("--json", arguments->json, "Prints the variants as JSON");
  command.validator_options(arguments->validator);
  command.footer("Example:\n  spirv-morph fuzz shader.spv -o variants --count 100 --seed 1");
  return [arguments] { return fuzz(*arguments); };
}

}  // namespace morph::cli
