#include "hunt/soak/soak.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "cli/allow.h"
#include "cli/checks.h"
#include "cli/command.h"
#include "engine/donor_files.h"
#include "kinds/registry.h"
#include "log/log_file.h"
#include "run/inputs/make_inputs.h"
#include "run/vulkan/needs.h"
#include "run/vulkan/runner.h"

namespace morph::cli {
namespace {

constexpr double kSoakDriverSeconds = 20;

struct SoakArguments {
  std::vector<Path> sources;
  uint64_t first_seed = 1;
  uint32_t seeds = 5;
  uint32_t every = 1;
  uint32_t jobs = 1;
  uint32_t max_faults = 10;
  std::optional<Path> donors;
  Path output;
  std::optional<Path> driver;
  bool no_run = false;
  bool show_kinds = false;
  bool verbose = false;
  std::vector<std::string> allow;
  hunt::SoakOptions soak;
  ValidatorSettings validator;
};

std::vector<Path> modules_to_soak(const SoakArguments& arguments) {
  std::vector<Path> all;
  for (const Path& source : arguments.sources.empty() ? std::vector{bundled_shader_folder()} : arguments.sources) {
    const std::vector<Path> found = std::filesystem::is_directory(source) ? modules_in(source) : std::vector{source};
    all.insert(all.end(), found.begin(), found.end());
  }
  std::vector<Path> chosen;
  for (size_t i = arguments.first_seed % arguments.every; i < all.size(); i += arguments.every)
    chosen.push_back(all[i]);
  if (chosen.empty()) fail("no module to soak");
  return chosen;
}

void print_fault(const SoakArguments& arguments, const Path& module, const hunt::SoakFault& fault, const char* what) {
  std::vector<std::string_view> kinds;
  for (const pb::Transformation& step : fault.log.transformation()) {
    if (!kind_of(step)->name.starts_with("add_type") && !kind_of(step)->name.starts_with("add_constant")) {
      kinds.push_back(kind_of(step)->name);
    }
  }
  const auto last = std::span(kinds).last(std::min<size_t>(kinds.size(), 8));
  fmt::print("{}: {} seed {}: {}\n  {} steps, ending in: {}\n", what, module.string(), fault.seed, fault.problem,
             fault.log.transformation_size(), fmt::join(last, " "));
  if (!arguments.output.empty()) {
    // A variant and its subsequences share a seed.
    const Path stem = arguments.output /
                      fmt::format("{}.{}.{}.spv", module.stem().string(), fault.seed, fault.log.transformation_size());
    write_logs(stem, fault.log);
    fmt::print("  log: {}\n", log_path_for(stem).string());
  }
  std::fflush(stdout);
}

void print_tally(hunt::SoakTally tally, size_t modules, bool show_kinds) {
  std::vector<std::string_view> unused;
  for (const RegisteredKind& entry : all_kinds()) {
    if (tally.steps_by_kind[entry.name] == 0) unused.push_back(entry.name);
    if (show_kinds) fmt::print("{:>10} {}\n", tally.steps_by_kind[entry.name], entry.name);
  }
  std::ranges::sort(tally.kinds_in_variant);
  fmt::print("{} modules, {} variants, {} subsequences, {} corrupted logs\n", modules, tally.variants,
             tally.subsequences, tally.corruptions);
  fmt::print("{} kept their result and facts in the interpreter\n", tally.judged);
  if (tally.driver_agreed != 0 || !tally.driver_differences.empty()) {
    fmt::print("{} kept their result on the driver, and {} did not\n", tally.driver_agreed,
               tally.driver_differences.size());
  }
  fmt::print("The median variant uses {} kinds besides those that only prepare\n",
             tally.kinds_in_variant[tally.kinds_in_variant.size() / 2]);
  fmt::print("{} of {} kinds were applied{}{}\n", all_kinds().size() - unused.size(), all_kinds().size(),
             unused.empty() ? "" : "; not ", fmt::join(unused, " "));
  fmt::print("{} faults\n", tally.faults.size());
}

Features features_to_soak(const SoakArguments& arguments, uint64_t seed, const Features& available) {
  if (!arguments.allow.empty()) return parse_features(arguments.allow);
  return seed % 3 != 0 ? available : Features();
}

int soak_modules(SoakArguments& arguments) {
  if (arguments.seeds == 0 || arguments.every == 0 || arguments.jobs == 0 || arguments.max_faults == 0) {
    fail("--seeds, --every, --jobs and --max-faults must be at least 1");
  }
  check_count("--size", arguments.soak.size, run::kMaxFramebufferSize);
  const std::vector<Path> modules = modules_to_soak(arguments);
  const Donors donors = arguments.donors ? read_donors(*arguments.donors) : bundled_donors();
  if (!arguments.output.empty()) std::filesystem::create_directories(arguments.output);
  arguments.soak.generate.donors = &donors;
  arguments.soak.interpret = !arguments.no_run;

  hunt::SoakTally total;
  std::mutex total_lock;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    hunt::SoakOptions options = arguments.soak;
    std::optional<run::VulkanRunner> runner;
    if (arguments.driver) {
      runner.emplace(run::Driver{*arguments.driver});
      options.driver = [&](const Words& module, const run::Inputs& inputs) {
        return runner->run(module, inputs, {.cpu_seconds = kSoakDriverSeconds}).outcome;
      };
    }
    for (size_t at = next++; at < modules.size(); at = next++) {
      const Original original = read_original(modules[at], arguments.validator);
      const Features available = runner ? run::features_for(original.state.module, runner->device()) : every_feature();
      for (uint32_t i = 0; i < arguments.seeds; ++i) {
        // Each module has its own seeds, or all would get the same few mixes of kinds.
        options.generate.seed = arguments.first_seed + i + at * arguments.seeds;
        options.generate.features =
            within(arguments.validator.target_env, features_to_soak(arguments, options.generate.seed, available));
        if (arguments.verbose) fmt::print(stderr, "{} seed {}\n", original.name, options.generate.seed);
        const hunt::SoakTally tally = hunt::soak(original, options);
        const std::lock_guard guard(total_lock);
        for (const auto& fault : tally.faults) print_fault(arguments, modules[at], fault, "FAULT");
        for (const auto& fault : tally.driver_differences) print_fault(arguments, modules[at], fault, "DRIVER");
        total.add(tally);
        if (total.faults.size() >= arguments.max_faults) return;
      }
    }
  };
  std::vector<std::future<void>> workers;
  for (uint32_t job = 0; job < arguments.jobs; ++job) workers.push_back(std::async(std::launch::async, work));
  for (auto& worker : workers) worker.get();
  print_tally(total, modules.size(), arguments.show_kinds);
  return total.faults.empty() ? 0 : 1;
}

}  // namespace

Action soak_command(Command& command) {
  auto arguments = std::make_shared<SoakArguments>();
  hunt::SoakOptions& options = arguments->soak;
  command.option("modules", arguments->sources, "PATH", "Modules, or folders of them. Default: the bundled shaders");
  command.option("--seeds", arguments->seeds, "N", "Variants of each module");
  command.option("--seed", arguments->first_seed, "N", "The first seed. They count up through the modules");
  command.option("--every", arguments->every, "N", "Takes only every Nth module");
  command.option("--subsequences", options.subsequences, "N", "Random subsequences of each log");
  command.option("--corruptions", options.corruptions, "N",
                 "Copies of each log with wrong numbers, to replay and validate");
  command.option("--steps", options.generate.steps, "N", "Default: drawn from 600 to 2,000");
  command.option("--kind", options.generate.only_kinds, "NAME",
                 "Proposes only this kind, and what it needs. Repeatable");
  command.option("--donors", arguments->donors, "PATH", "A folder or a list. Default: the bundled shaders");
  declare_allow(command, arguments->allow, "for two seeds in three, all, or all that the driver has");
  command.option("--size", options.size, "N", "The side of a fragment shader's framebuffer");
  command.option("--driver", arguments->driver, "MANIFEST", "Also compares results on this Vulkan driver");
  command.flag("--no-run", arguments->no_run, "Only validates and replays");
  command.option("--jobs", arguments->jobs, "N", "Modules to work on at once");
  command.option("--max-faults", arguments->max_faults, "N", "Stops after this many");
  command.option("-o,--output", arguments->output, "FOLDER", "Keeps the shrunk log of each fault");
  command.flag("--show-kinds", arguments->show_kinds, "Prints how many steps each kind had");
  command.flag("--verbose", arguments->verbose, "Names each module and seed first");
  command.validator_options(arguments->validator);
  command.footer("Exit status: 0 if there is no fault, else 1.");
  return [arguments] { return soak_modules(*arguments); };
}

}  // namespace morph::cli
