#include "invent/invent.h"

#include <fmt/ranges.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>

#include "base/error.h"
#include "cli/command.h"
#include "cli/output.h"
#include "run/inputs/inputs_file.h"

namespace morph::cli {
namespace {

constexpr uint32_t kMostInventions = 10'000'000;

struct InventArguments {
  Path output;
  uint32_t count = 1;
  std::optional<uint64_t> seed;
  std::vector<std::string> allow;
  std::optional<std::string> stage;
  std::optional<uint32_t> instructions;
  bool json = false;
};

// The inputs go first, so that no shader is ever seen without them.
nlohmann::json write_invention(const invent::Invention& invention, uint64_t seed, const Path& folder) {
  const std::string name = invent::invention_name(seed, invention.stage);
  if (const auto error = validation_error(invention.words, invention.validator)) {
    fail("{} is invalid, which is a bug in spirv-morph: {}", name, *error);
  }
  const Path module = folder / (name + ".spv");
  const Path inputs = folder / (name + ".inputs.json");
  write_file(inputs, run::inputs_as_json(Module(invention.words), invention.inputs));
  write_file(module, bytes_of(invention.words));
  ValidatorSettings relaxations = invention.validator;
  relaxations.target_env.clear();
  return {{"module", module},
          {"inputs", inputs},
          {"seed", seed},
          {"stage", invent::stage_name(invention.stage)},
          {"target_env", invention.validator.target_env},
          {"validator_flags", relaxations.arguments()},
          {"features", invention.features.names()}};
}

int invent_shaders(const InventArguments& arguments) {
  if (arguments.count == 0 || arguments.count > kMostInventions) fail("--count must be from 1 to {}", kMostInventions);
  invent::Options options{.allowed = invent::parse_allowed(arguments.allow), .instructions = arguments.instructions};
  if (arguments.stage) options.stage = invent::parse_stage(*arguments.stage);
  invent::check_options(options);
  std::error_code error;
  std::filesystem::create_directories(arguments.output, error);
  if (error) fail("{}: cannot make the folder: {}", arguments.output.string(), error.message());

  const uint64_t first_seed = arguments.seed ? *arguments.seed : std::random_device()();
  nlohmann::json shaders = nlohmann::json::array();
  for (uint32_t index = 0; index < arguments.count; ++index) {
    options.seed = first_seed + index;
    nlohmann::json written = write_invention(invent::invent(options), options.seed, arguments.output);
    if (arguments.json) {
      shaders.push_back(std::move(written));
      continue;
    }
    const auto flags = written["validator_flags"].get<std::vector<std::string>>();
    fmt::print("{}: {}{}{}\n", written["module"].get<std::string>(), written["target_env"].get<std::string>(),
               flags.empty() ? "" : ", with ", fmt::join(flags, " "));
  }
  if (arguments.json) print_json({{"shaders", shaders}});
  return 0;
}

}  // namespace

Action invent_command(Command& command) {
  auto arguments = std::make_shared<InventArguments>();
  command.option("-o,--output", arguments->output, "FOLDER", "For NAME.spv and NAME.inputs.json",
                 Command::Need::Required);
  command.option("--count", arguments->count, "N", "Invents N shaders, from consecutive seeds. Default: 1");
  command.option("--seed", arguments->seed, "N", "Default: a random one. It is part of each name");
  command.option("--allow", arguments->allow, "FEATURE",
                 "What a shader may ask for: a version such as spv1.5, a capability such as Int16, debug-info, all or "
                 "none. scalar-layout and before-legalization need validator flags, so all leaves them out. "
                 "Repeatable. Default: none, which every Vulkan 1.1 device takes");
  command.option("--stage", arguments->stage, "NAME",
                 "Such as compute, fragment, mesh or closest-hit. Default: drawn for each");
  command.option("--instructions", arguments->instructions, "N",
                 "Roughly how many its functions hold. Default: drawn from 150 to 1,100");
  command.flag("--json", arguments->json, "Prints the shaders as JSON");
  command.footer("Example:\n  spirv-morph invent -o shaders --count 100 --seed 1 --allow all");
  return [arguments] { return invent_shaders(*arguments); };
}

}  // namespace morph::cli
