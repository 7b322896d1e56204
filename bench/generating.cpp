#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "engine/original.h"
#include "kinds/registry.h"
#include "log/log_file.h"
#include "setting.h"
#include "spirv/module_file.h"

namespace morph::bench {
namespace {

constexpr double kPeerCutOffSeconds = 20;

struct Runs {
  uint64_t steps = 0;
  // Of every run, and of those that gave no valid variant.
  double seconds = 0;
  double wasted_seconds = 0;
  uint32_t failed = 0;
  std::vector<double> times;
  std::vector<double> lengths;
  // Instructions that each variant has more than its original.
  std::vector<double> growths;
  std::map<std::string_view, uint64_t> steps_by_kind;

  double rate() const { return static_cast<double>(steps) / seconds; }

  void count(const Path& original, const Path& variant) {
    const Log log = std::filesystem::is_empty(log_path_for(variant)) ? Log() : read_log(log_path_for(variant));
    steps += static_cast<uint64_t>(log.transformation_size());
    lengths.push_back(log.transformation_size());
    growths.push_back(static_cast<double>(Module(read_module_file(variant)).size()) -
                      Module(read_module_file(original)).size());
    for (const pb::Transformation& step : log.transformation()) ++steps_by_kind[kind_of(step)->name];
  }
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

Runs one_process_each(const Setting& setting, const Path& program, uint32_t count) {
  Runs runs;
  const Path output = setting.scratch / "variant.spv";
  for (uint32_t seed = 0; seed < count; ++seed) {
    const Path& shader = setting.shaders[seed % setting.shaders.size()];
    const std::vector<std::string> argv = {
        program, shader, "-o", output, "--donors=" + setting.donor_list.string(), fmt::format("--seed={}", seed)};
    const run::ProcessResult result =
        program == setting.program ? must_run(argv) : run::run_process(argv, {.cpu_seconds = kPeerCutOffSeconds});
    runs.seconds += result.cpu_seconds;
    if (!result.succeeded() || validation_error(read_module_file(output), {})) {
      runs.wasted_seconds += result.cpu_seconds;
      ++runs.failed;
      continue;
    }
    runs.times.push_back(result.cpu_seconds);
    runs.count(shader, output);
  }
  return runs;
}

Runs many_in_one_process(const Setting& setting) {
  Runs runs;
  const auto count = static_cast<uint32_t>(std::max<size_t>(2, setting.runs / setting.shaders.size()));
  uint32_t first_seed = 0;
  for (const Path& shader : setting.shaders) {
    const ScratchFolder folder(setting.scratch);
    runs.seconds +=
        must_run({setting.program, "fuzz", shader, "-o", folder.path(), "--donors", setting.donor_list, "--seed",
                  std::to_string(std::exchange(first_seed, first_seed + count)), "--count", std::to_string(count)})
            .cpu_seconds;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      if (entry.path().extension() == ".spv") runs.count(shader, entry.path());
    }
  }
  return runs;
}

void print_mix(Runs ours, Runs theirs) {
  const auto share = [](Runs& runs, std::string_view kind) {
    return 100.0 * static_cast<double>(runs.steps_by_kind[kind]) /
           static_cast<double>(std::max<uint64_t>(runs.steps, 1));
  };
  fmt::print("| Kind | % of spirv-morph's steps | % of spirv-fuzz's |\n|---|---|---|\n");
  for (const RegisteredKind& entry : all_kinds()) {
    fmt::print("| {} | {:.2f} | {:.2f} |\n", entry.name, share(ours, entry.name), share(theirs, entry.name));
  }
  fmt::print("\n");
}

}  // namespace

Table measure_generating(const Setting& setting) {
  const Runs ours = one_process_each(setting, setting.program, setting.runs);
  const Runs batched = many_in_one_process(setting);
  const Runs theirs = setting.peer ? one_process_each(setting, *setting.peer, setting.peer_runs) : Runs();
  print_mix(ours, theirs);

  const auto if_peer = [&](const std::string& text) { return theirs.steps != 0 ? text : ""; };
  const auto rate_row = [&](const char* what, const Runs& runs) {
    return Row{what, fmt::format("{:.0f} steps per CPU second", runs.rate()),
               if_peer(fmt::format("spirv-fuzz: {:.0f}", theirs.rate())),
               if_peer(fmt::format("{:.1f}", runs.rate() / theirs.rate()))};
  };
  const auto shape = [](const Runs& runs) {
    return fmt::format("{:.0f} steps, {:.0f} more instructions", median(runs.lengths), median(runs.growths));
  };
  const double slowest = std::ranges::max(ours.times);
  return {rate_row("Generating, one process for each variant", ours),
          rate_row("Generating with `--count`", batched),
          {fmt::format("The slowest of {} runs", ours.times.size()), fmt::format("{:.0f} ms", 1000 * slowest),
           fmt::format("the median: {:.1f} ms", 1000 * median(ours.times)),
           fmt::format("{:.1f}", slowest / median(ours.times))},
          {"The median variant", shape(ours), if_peer("spirv-fuzz: " + shape(theirs)), ""},
          {"Runs that crash, overrun or are invalid", fmt::format("{} of {}", ours.failed, setting.runs),
           if_peer(fmt::format("spirv-fuzz: {} of {}, taking {:.0f}% of its time", theirs.failed, setting.peer_runs,
                               100 * theirs.wasted_seconds / theirs.seconds)),
           ""}};
}

}  // namespace morph::bench
