#include "cli/run_arguments.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/checks.h"
#include "hunt/targets/locators.h"
#include "hunt/targets/sort.h"
#include "log/log_file.h"
#include "run/comparison/compare.h"
#include "run/input_sets.h"
#include "run/inputs/inputs_file.h"
#include "run/interpreter/interpreter.h"
#include "run/run_facts.h"
#include "run/subject.h"
#include "run/vulkan/drivers.h"
#include "spirv/module_file.h"

namespace morph::cli {
namespace {

bool names_log(const Path& path) { return path.extension().string().starts_with(".transformations"); }

bool has_content(const Path& path) { return std::filesystem::exists(path) && !std::filesystem::is_empty(path); }

// The uniform values that must hold whatever the inputs are: those of the given facts or log, else of the facts beside
// the module, else of the log beside it, so that a variant runs on the values that it was made for.
std::vector<run::UniformValue> pinned_values_for(const Module& module, const Path& module_path, Path source) {
  for (const Path& beside : {facts_path_for(module_path), log_path_for(module_path)}) {
    if (source.empty() && has_content(beside)) source = beside;
  }
  if (source.empty()) return {};
  const pb::FactSequence given = names_log(source) ? read_log(source).provenance().facts() : read_facts(source);
  Facts facts;
  for (const pb::Fact& fact : given.fact()) {
    const auto problem = fact.has_constant_uniform_fact() ? facts.add_given(module, fact) : std::nullopt;
    if (problem) fail("{}: a fact is wrong for {}: {}", source.string(), module_path.string(), *problem);
  }
  return run::pinned_values(facts);
}

}  // namespace

void RunArguments::declare(Command& command) {
  command.option("--inputs", inputs, "FILE", "Saved inputs or a GraphicsFuzz shader job; the rest is made up");
  command.option("--facts", facts, "FILE",
                 "Facts, or a log, whose uniform values the inputs must hold. Default: those beside the module");
  command.option("--seed", seed, "N", "For made-up inputs. Default: 0");
  command.option("--input-set", input_set, "N", "Takes that one, from 0, of the sets of inputs that a hunt makes up");
  command.option("--size", size, "N", "A fragment shader draws N by N pixels. Default: 32");
  command.option("--entry-point", entry_point, "NAME", "Default: the first compute, fragment or vertex shader");
  command.option("--save-inputs", save_inputs, "FILE", "Writes the inputs as JSON");
  command.option("--timeout", timeout, "SECONDS", "A driver that takes longer has hung; 0 for no limit");
  command.option("--memory", memory_mebibytes, "MIB", "The most that a driver may use; 0 for no limit");
  command.option("--env", environment, "NAME=VALUE", "Added to the driver's environment");
  command.option("--device", device, "DEVICE", "The driver's device, by its number from 0 or a part of its name");
  command.option("--launcher", launcher, "WORDS", "Goes before the command of the driver's worker");
  command.flag("--json", json, "Prints the answer as JSON");
  command.validator_options(validator);
}

Place RunArguments::place_named(const std::string& name) const {
  if (!(timeout >= 0)) fail("--timeout cannot be negative");
  if (name == "interpreter") return {};
  const auto is_named = [&](const hunt::TargetSort* sort) {
    return sort->make == hunt::make_driver && sort->name == name.substr(0, name.find('='));
  };
  if (std::ranges::none_of(hunt::target_sorts(), is_named) || name.ends_with('=')) {
    fail("--on takes interpreter, vulkan, vulkan=MANIFEST or a driver's name such as radv, not '{}'", name);
  }
  hunt::TargetSpec spec = hunt::parse_target(name, {}, {.launcher = hunt::parse_launcher(launcher), .device = device});
  for (const std::string& setting : environment) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos || equals == 0) fail("--env takes NAME=VALUE, not '{}'", setting);
    spec.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  if (spec.sort->locator == &hunt::kShimmedManifest) spec.sort->locator->resolve(spec);
  if (spec.location.empty()) spec.location = run::default_driver().manifest;
  return {hunt::driver_of(spec)};
}

Module RunArguments::read_module(const Path& path, const Place& place) const {
  const Words words = read_module_file(path, validator.target_env);
  ValidatorSettings settings = validator;
  // Inputs follow whatever offsets the module gives.
  settings.scalar_block_layout = true;
  if (!validate_input(words, settings, path.string()).is_vulkan() && place.driver && settings.target_env.empty()) {
    settings.target_env = "vulkan1.3";
    if (const auto problem = validation_error(words, settings)) {
      fmt::print(stderr, "Warning: {}: not valid for Vulkan, so a driver may do anything with it: {}\n", path.string(),
                 *problem);
    }
  }
  return Module(words);
}

run::Inputs RunArguments::choose_inputs(const Module& module, const Path& module_path) const {
  if (!save_inputs.empty()) check_writable(save_inputs);
  run::InputOptions options{
      .seed = seed, .pinned = pinned_values_for(module, module_path, facts), .entry_point = entry_point};
  options.size = size.value_or(options.size);
  options.overrides_size = size.has_value();
  check_count("--size", options.size, run::kMaxFramebufferSize);
  run::LoadedInputs loaded;
  run::InputBasis basis{options, std::nullopt, inputs.string()};
  if (!inputs.empty()) {
    loaded =
        run::parse_inputs(basis.text.emplace(read_file(inputs, run::kMaxInputsFileBytes)), basis.name, module, options);
  }
  try {
    if (input_set) {
      const std::vector<run::Style> sets = run::choose_input_sets(module, basis, nullptr, *input_set + size_t{1});
      if (*input_set >= sets.size()) fail("its input sets go from 0 to {}", sets.size() - 1);
      loaded.inputs = basis.in_style(module, sets[*input_set]);
    } else if (inputs.empty()) {
      loaded.inputs = run::make_inputs(module, options);
    }
  } catch (const Error& error) {
    fail("{}: {}", module_path.string(), error.what());
  }
  for (const std::string& warning : loaded.warnings) fmt::print(stderr, "Warning: {}: {}\n", inputs.string(), warning);
  if (!save_inputs.empty()) write_file(save_inputs, run::inputs_as_json(module, loaded.inputs));
  return std::move(loaded.inputs);
}

std::optional<std::string> RunArguments::binding_problem(const Path& module_path, const run::Inputs& chosen) const {
  const Path log = names_log(facts) ? facts : log_path_for(module_path);
  if (!has_content(log) || !run::is_bound_elsewhere(read_log(log), chosen)) return std::nullopt;
  return fmt::format(
      "{}: the variant is equivalent only on the inputs that were saved with it; give those with --inputs",
      log.string());
}

PlacedRun run_at(const Place& place, const Module& module, const run::Inputs& inputs, const RunArguments& arguments,
                 run::DriverTask task, run::DeviceChoices device) {
  if (!place.driver) return {{run::interpret(module, inputs, {.device = device})}};
  run::VulkanRunner runner(*place.driver);
  const run::ProcessLimits limits{.wall_seconds = arguments.timeout,
                                  .memory_bytes = arguments.memory_mebibytes * kMebibyte};
  PlacedRun placed{runner.run(module.words(), inputs, limits, task), runner.device()};
  fmt::print(stderr, "{}", placed.run.log);
  return placed;
}

nlohmann::json run_as_json(const PlacedRun& run) {
  nlohmann::json value = {{"status", run::status_name(run.outcome().status)}, {"reason", run.outcome().reason}};
  if (run.outcome().cause != run::Cause::None) value["cause"] = run::cause_name(run.outcome().cause);
  if (run.device) {
    value["device"] = device_as_json(*run.device);
    value["cpu_seconds"] = run.run.cpu_seconds;
    value["peak_bytes"] = run.run.peak_bytes;
    value["frames"] = run.run.frames;
  }
  return value;
}

nlohmann::json device_as_json(const run::DeviceInfo& device) {
  return {{"name", device.name},
          {"driver", device.driver},
          {"vulkan_version", device.vulkan_version},
          {"runs", device.runs}};
}

}  // namespace morph::cli
