// Distinct failures of `spirv-opt -O` in equal CPU time: a whole hunt of ours, shrinking included, against spirv-fuzz
// in a loop whose variants get the same verdicts.

#include <fmt/ranges.h>

#include "base/error.h"
#include "census.h"
#include "hunt/results/results.h"
#include "spirv/module_file.h"

namespace morph::bench {
namespace {

// Its slowest runs take a thousand times its median, and a user's loop would cut them off.
constexpr double kPeerRunSeconds = 3;

Count count_with_peer(const Setting& setting, const Path& peer, uint32_t seed) {
  Census census(setting);
  Random random(seed);
  const Path output = setting.scratch / "peer.spv";
  while (census.seconds() < setting.seconds) {
    const size_t shader = random.below(census.shaders().size());
    const Original& original = census.shaders()[shader].original;
    const std::vector<std::string> argv = {peer,
                                           original.name,
                                           "-o",
                                           output,
                                           "--donors=" + setting.donor_list.string(),
                                           fmt::format("--seed={}", random.next() >> 33)};
    if (!run::run_process(argv, {.cpu_seconds = kPeerRunSeconds}).succeeded()) continue;
    const Words variant = read_module_file(output);
    if (!validation_error(variant, original.validator)) census.test(shader, variant, random);
  }
  return {census.variants(), census.failures()};
}

Count count_with_hunt(const Setting& setting, uint32_t seed) {
  const Path config = setting.scratch / "targets.json";
  write_file(config, R"({"targets": [{"target": "spirv-opt", "flags": [["-O"]]}]})");
  const Path folder = setting.kept / fmt::format("hunt-{}", seed);
  std::filesystem::remove_all(folder);
  std::vector<std::string> arguments = {
      "--config",    config, "--donors", setting.donor_list, "--seed", std::to_string(seed), "--jobs", "1",
      "--no-reduce", "-o",   folder};
  arguments.insert(arguments.end(), setting.shaders.begin(), setting.shaders.end());
  hunt_for_cpu_seconds(setting, setting.program, arguments);
  const hunt::Results results = hunt::read_results(folder);
  Count count{results.tallies.variants()};
  for (const hunt::Finding& finding : results.findings) {
    if (finding.counts() && !finding.is_exhaustion()) count.failures.insert(failure_name(finding, finding.pass));
  }
  return count;
}

}  // namespace

Table measure_failures(const Setting& setting) {
  Side ours;
  Side theirs;
  for (uint32_t seed = 1; setting.peer && seed <= setting.seeds; ++seed) {
    theirs.add(kept_count(setting, fmt::format("spirv-fuzz-{}", seed),
                          [&] { return count_with_peer(setting, *setting.peer, seed); }));
  }
  for (uint32_t seed = 1; seed <= setting.seeds; ++seed) {
    ours.add(kept_count(setting, fmt::format("spirv-morph-{}", seed), [&] { return count_with_hunt(setting, seed); }));
  }
  fmt::print("spirv-morph:\n  {}\nspirv-fuzz:\n  {}\n\n", fmt::join(ours.all, "\n  "), fmt::join(theirs.all, "\n  "));
  const auto row = [&](const std::string& what, const auto& text, size_t our_count, size_t their_count) {
    return Row{what, text(ours), setting.peer ? "spirv-fuzz: " + text(theirs) : "",
               their_count == 0
                   ? ""
                   : fmt::format("{:.1f}", static_cast<double>(our_count) / static_cast<double>(their_count))};
  };
  return {row(
              fmt::format("Distinct failures of `spirv-opt -O` in {} CPU seconds, for each seed", setting.seconds),
              [](const Side& side) { return side.text(); }, ours.sum, theirs.sum),
          row(
              "The same, over all seeds", [](const Side& side) { return std::to_string(side.all.size()); },
              ours.all.size(), theirs.all.size()),
          row(
              "Valid variants tested", [](const Side& side) { return std::to_string(side.variants); }, ours.variants,
              theirs.variants)};
}

}  // namespace morph::bench
