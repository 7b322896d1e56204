// Measures spirv-morph beside spirv-fuzz in one run. docs/performance.md gives the method.

#include <fmt/ranges.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "engine/donor_files.h"
#include "hunt/targets/sort.h"
#include "run/vulkan/worker.h"
#include "setting.h"

namespace morph::bench {

run::ProcessResult must_run(const std::vector<std::string>& argv) {
  run::ProcessResult result = run::run_process(argv);
  if (!result.succeeded()) fail("{}: {}: {}", fmt::join(argv, " "), result.describe_end(), result.err);
  return result;
}

void hunt_for_cpu_seconds(const Setting& setting, const Path& program, const std::vector<std::string>& arguments) {
  std::vector<std::string> argv = {program, "hunt", "--time", "24h"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  const run::ProcessResult end = run::run_process(argv, {.cpu_seconds = static_cast<double>(setting.seconds)});
  if (end.end != run::ProcessResult::End::CpuLimit) fail("the hunt ended early: {}: {}", end.describe_end(), end.err);
}

std::vector<hunt::TargetSpec> targets_of(const Setting& setting) {
  std::vector<hunt::TargetSpec> specs;
  specs.reserve(setting.targets.size());
  for (const std::string& target : setting.targets) specs.push_back(hunt::parse_target(target, {}));
  if (specs.empty()) {
    specs = hunt::installed_targets({});
    std::erase_if(specs, [](const auto& spec) { return !spec.runs_shaders() && !spec.sort->keeps_form; });
  }
  hunt::resolve_targets(specs);
  return specs;
}

CpuTime cpu_time() {
  const auto seconds = [](auto who) {
    rusage usage{};
    getrusage(who, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  };
  return {seconds(RUSAGE_SELF), seconds(RUSAGE_CHILDREN)};
}

namespace {

struct Part {
  std::string_view name;
  Table (*measure)(const Setting&);
  // It takes many minutes, so it runs only when it is named.
  bool is_long = false;
};

constexpr std::array<Part, 12> kParts = {{{"generate", measure_generating},
                                          {"invent", measure_inventing},
                                          {"replay", measure_replaying},
                                          {"scale", measure_scaling},
                                          {"shrink", measure_shrinking},
                                          {"hunt", measure_hunt_share},
                                          {"memory", measure_hunt_memory, true},
                                          {"agree", measure_agreement, true},
                                          {"agree-invented", measure_invented_agreement, true},
                                          {"reduce", measure_reducing, true},
                                          {"yield", measure_yield, true},
                                          {"failures", measure_failures, true}}};

void find_shaders(Setting& setting) {
  setting.shaders = modules_in(setting.data.empty() ? bundled_shader_folder() : setting.data / "references");
  std::string list;
  for (const Path& shader : setting.shaders) {
    if (shader.stem().extension() == ".frag") list += std::filesystem::absolute(shader).string() + '\n';
  }
  setting.donor_list = setting.scratch / "donors.txt";
  write_file(setting.donor_list, list);
}

int run_benchmarks(const std::vector<std::string>& arguments) {
  const auto number = [&](size_t at) { return std::max(1U, static_cast<uint32_t>(std::stoul(arguments.at(at)))); };
  if (arguments.size() == 4 && arguments[0] == "--generate-only")
    return generate_only(arguments[1], arguments[2], number(3));
  // A driver's worker is the program that asks for it.
  if (arguments == std::vector<std::string>{"worker"}) run::serve_vulkan_jobs();
  const ScratchFolder scratch;
  Setting setting{.program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "spirv-morph",
                  .peer = run::find_program("spirv-fuzz"),
                  .scratch = scratch.path(),
                  .kept = scratch.path()};
  std::vector<std::string_view> chosen;
  for (size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at] == "--data") {
      setting.data = arguments.at(++at);
    } else if (arguments[at] == "--runs") {
      setting.runs = number(++at);
      setting.peer_runs = std::min(setting.peer_runs, setting.runs);
    } else if (arguments[at] == "--seeds") {
      setting.seeds = number(++at);
    } else if (arguments[at] == "--seconds") {
      setting.seconds = number(++at);
    } else if (arguments[at] == "--target") {
      setting.targets.push_back(arguments.at(++at));
    } else if (arguments[at] == "--release") {
      setting.release = arguments.at(++at);
    } else if (arguments[at] == "--keep") {
      std::filesystem::create_directories(setting.kept = arguments.at(++at));
    } else if (std::ranges::count(kParts, arguments[at], &Part::name) != 0) {
      chosen.emplace_back(arguments[at]);
    } else {
      fail(
          "usage: [--data FOLDER] [--runs N] [--seeds N] [--seconds N] [--keep FOLDER] [--target T] [--release "
          "PROGRAM] "
          "[generate] [invent] [replay] [scale] [shrink] [hunt] [memory] [agree] [agree-invented] [reduce] [yield] "
          "[failures]");
    }
  }
  find_shaders(setting);
  if (!setting.peer) fmt::print("spirv-fuzz is not on PATH, so there is nothing to compare with.\n");

  Table table = {{"What", "spirv-morph", "Compared with", "Ratio"}, {"---", "---", "---", "---"}};
  for (const Part& part : kParts) {
    if (chosen.empty() ? part.is_long : std::ranges::count(chosen, part.name) == 0) continue;
    fmt::print(stderr, "Measuring: {}\n", part.name);
    const Table rows = part.measure(setting);
    table.insert(table.end(), rows.begin(), rows.end());
  }
  for (const Row& row : table) fmt::print("| {} | {} | {} | {} |\n", row.what, row.ours, row.against, row.ratio);
  return 0;
}

}  // namespace
}  // namespace morph::bench

int main(int argc, char** argv) try {
  return morph::bench::run_benchmarks({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "spirv-morph-bench: %s\n", error.what());
  return 1;
}
