#include <algorithm>
#include <ctime>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "engine/donor_files.h"
#include "engine/generate.h"
#include "setting.h"

namespace morph::bench {
namespace {

struct Cost {
  double seconds = 0;
  double mebibytes = 0;
};

Cost cost_of_generating(const Setting& setting, uint32_t steps) {
  const Path self = std::filesystem::read_symlink("/proc/self/exe");
  std::istringstream printed(
      must_run({self, "--generate-only", setting.shaders.front(), setting.donor_list, std::to_string(steps)}).out);
  Cost cost;
  printed >> cost.seconds >> cost.mebibytes;
  cost.mebibytes /= 1024;
  return cost;
}

Table measure_large_module(const Setting& setting) {
  const auto validator = run::find_program("spirv-val");
  if (setting.data.empty() || !validator) return {};
  const Path module = std::ranges::max(modules_in(setting.data / "corpus" / "renderling-large"), {},
                                       [](const Path& path) { return std::filesystem::file_size(path); });
  const Path output = setting.scratch / "large.spv";
  Cost ours;
  double validating = 0;
  constexpr int kSeeds = 5;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const run::ProcessResult result = must_run({setting.program, "fuzz", module, "-o", output, "--steps", "2000",
                                                "--seed", std::to_string(seed), "--scalar-block-layout"});
    ours = {ours.seconds + result.cpu_seconds,
            std::max(ours.mebibytes, static_cast<double>(result.peak_bytes) / kMebibyte)};
    validating += must_run({*validator, "--scalar-block-layout", output}).cpu_seconds;
  }
  return {{fmt::format("2,000 steps on {} instructions",
                       read_original(module, {.scalar_block_layout = true}).state.module.size()),
           fmt::format("{:.0f} ms, {:.0f} MiB", 1000 * ours.seconds / kSeeds, ours.mebibytes),
           fmt::format("`spirv-val` on the result: {:.0f} ms", 1000 * validating / kSeeds),
           fmt::format("{:.1f}", ours.seconds / validating)}};
}

Row measure_many_donors(const Setting& setting) {
  const auto cost_with = [&](size_t count) {
    std::string list;
    const std::vector<Path> donors = modules_in(bundled_shader_folder());
    for (size_t at = 0; at < count; ++at) list += donors[at % donors.size()].string() + '\n';
    const Path path = setting.scratch / "many-donors.txt";
    write_file(path, list);
    constexpr int kSeeds = 10;
    double seconds = 0;
    for (int seed = 0; seed < kSeeds; ++seed) {
      const run::ProcessResult result =
          must_run({setting.program, "fuzz", setting.shaders.front(), "--donors", path, "-o",
                    setting.scratch / "variant.spv", "--seed", std::to_string(seed)});
      seconds += result.cpu_seconds / kSeeds;
    }
    return seconds;
  };
  const double few = cost_with(88);
  const double many = cost_with(8800);
  return {"One variant with 8,800 donors", fmt::format("{:.0f} ms", 1000 * many),
          fmt::format("88 donors: {:.0f} ms", 1000 * few), fmt::format("{:.1f}", many / few)};
}

}  // namespace

int generate_only(const Path& shader, const Path& donors, uint32_t steps) {
  const Original original = read_original(shader);
  const Donors loaded = read_donors(donors);
  const std::clock_t start = std::clock();
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const Variant variant = generate(original, {.seed = seed, .steps = steps, .donors = &loaded});
    if (static_cast<uint32_t>(variant.log.transformation_size()) != steps)
      fail("only {} steps", variant.log.transformation_size());
  }
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / 3;
  // Unlike getrusage's figure, this one does not start from the parent's.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  fmt::print("{} {}\n", seconds, word);
  return 0;
}

Table measure_scaling(const Setting& setting) {
  Table table = measure_large_module(setting);
  const Cost few = cost_of_generating(setting, 10'000);
  const Cost many = cost_of_generating(setting, 100'000);
  table.push_back({"100,000 steps, validation aside", fmt::format("{:.2f} s, {:.0f} MiB", many.seconds, many.mebibytes),
                   fmt::format("10,000 steps: {:.3f} s, {:.0f} MiB", few.seconds, few.mebibytes),
                   fmt::format("{:.1f}, {:.1f}", many.seconds / few.seconds, many.mebibytes / few.mebibytes)});
  table.push_back(measure_many_donors(setting));
  return table;
}

}  // namespace morph::bench
