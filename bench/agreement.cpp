// Runs unchanged shaders on each target: those of the corpus with all their sets of inputs, or invented ones.

#include <fmt/format.h>

#include "base/error.h"
#include "hunt/invented/inventions.h"
#include "hunt/targets/originals.h"
#include "run/inputs/inputs_file.h"
#include "setting.h"
#include "spirv/module_file.h"

namespace morph::bench {
namespace {

struct Agreement {
  std::unique_ptr<hunt::Target> target;
  size_t compiled = 0;
  size_t modules = 0;
  size_t sets = 0;
  size_t failures = 0;
  run::Coverage coverage;

  void add(const hunt::ShaderFile& file, const std::vector<run::Style>& input_sets) {
    const hunt::OriginalTrial trial = hunt::try_original(*target, file, input_sets);
    if (trial.run.observation.verdict == hunt::Verdict::Fine) ++compiled;
    if (trial.run.observation.verdict == hunt::Verdict::None) {
      fmt::print("{}: {}, set aside: {}\n", target->spec().name, file.original.name, trial.set_aside_because);
    } else if (trial.failing) {
      ++failures;
      fmt::print("{}: {}, input set {}: {}\n", target->spec().name, file.original.name, trial.failing_set,
                 trial.run.observation.detail);
      std::fflush(stdout);
    } else if (trial.coverage.compared_bytes() != 0) {
      ++modules;
      sets += trial.usable_sets.size();
      coverage.add(trial.coverage);
    }
  }

  Row row() const {
    const auto written = static_cast<double>(coverage.compared_bytes() + coverage.skipped_bytes());
    return {"Originals on " + target->spec().name,
            fmt::format("{} go through, and {} agree on {} input sets", compiled, modules, sets),
            fmt::format("{} fail", failures),
            fmt::format("{:.0f}% of written bytes compared",
                        100 * static_cast<double>(coverage.compared_bytes()) / written)};
  }
};

// As a hunt draws them, but with no shortcut and no steering away from bugs.
Row invented_agreement(const Setting& setting, hunt::Target& target) {
  const Path folder = setting.kept / ("failing-on-" + target.spec().name);
  std::filesystem::create_directories(folder);
  hunt::Inventions inventions;
  uint32_t agreements = 0;
  uint32_t failures = 0;
  uint32_t others = 0;
  for (uint64_t seed = 1; agreements + failures < setting.runs; ++seed) {
    const hunt::InventedTest test = inventions.test(target, {.seed = seed, .flags = target.usual_flags()});
    if (!test.seen.is_failure()) {
      ++(test.seen.verdict == hunt::Verdict::Fine && test.seen.only_compiled_because.empty() ? agreements : others);
      continue;
    }
    ++failures;
    const Original& original = test.shader->original;
    const Path path = folder / (original.name + ".spv");
    write_module_file(path, original.words);
    write_file(Path(path).replace_extension(".inputs.json"),
               run::inputs_as_json(original.state.module, test.shader->inputs));
    fmt::print("{}: {}: {}\n", path.string(), verdict_name(test.seen.verdict), test.seen.detail);
    std::fflush(stdout);
  }
  return {"Invented shaders on " + target.spec().name, fmt::format("{} agree", agreements),
          fmt::format("{} fail", failures), fmt::format("{} more have no verdict or are only compiled", others)};
}

}  // namespace

Table measure_invented_agreement(const Setting& setting) {
  const std::atomic<bool> never = false;
  Table table;
  for (const hunt::TargetSpec& spec : targets_of(setting)) {
    std::filesystem::create_directories(setting.scratch / spec.name);
    table.push_back(invented_agreement(setting, *hunt::make_target(spec, setting.scratch / spec.name, never)));
  }
  return table;
}

Table measure_agreement(const Setting& setting) {
  const std::atomic<bool> never = false;
  std::vector<Agreement> tallies;
  for (const hunt::TargetSpec& spec : targets_of(setting)) {
    std::filesystem::create_directories(setting.scratch / spec.name);
    tallies.push_back({hunt::make_target(spec, setting.scratch / spec.name, never)});
  }
  size_t judged = 0;
  size_t shaders = 0;
  for (const hunt::ShaderSource& source :
       hunt::shader_sources(setting.data.empty() ? setting.shaders : std::vector{setting.data / "corpus"})) {
    const hunt::ShaderFile file = hunt::read_shader_file(source, {.scalar_block_layout = true}, 8);
    if (!file.original.validator.is_vulkan()) continue;
    ++shaders;
    const std::vector<run::Style> input_sets = hunt::input_sets_of(file);
    const hunt::Shader shader = hunt::shader_on(file, input_sets[0]);
    if (shader.is_judged()) ++judged;
    if (!shader.is_judged()) fmt::print("No result: {}: {}\n", file.original.name, shader.unjudged_because);
    for (Agreement& tally : tallies) tally.add(file, input_sets);
  }
  Table table = {{"Vulkan modules with a result to compare", std::to_string(judged), fmt::format("{} in all", shaders),
                  fmt::format("{:.1f}%", 100 * static_cast<double>(judged) / static_cast<double>(shaders))}};
  for (const Agreement& tally : tallies) table.push_back(tally.row());
  return table;
}

}  // namespace morph::bench
