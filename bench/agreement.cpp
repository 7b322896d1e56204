// Runs each unchanged module of the corpus, with all its sets of inputs, on every installed target that gives results.

#include <fmt/format.h>

#include "base/error.h"
#include "hunt/targets/originals.h"
#include "setting.h"

namespace morph::bench {
namespace {

struct Agreement {
  std::unique_ptr<hunt::Target> target;
  size_t modules = 0;
  size_t sets = 0;
  size_t failures = 0;
  run::Coverage coverage;

  void add(const hunt::ShaderFile& file, const std::vector<run::Style>& input_sets) {
    const hunt::OriginalTrial trial = hunt::try_original(*target, file, input_sets);
    if (trial.failing) {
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
    return {"Originals on " + target->spec().name, fmt::format("{} agree on {} input sets", modules, sets),
            fmt::format("{} fail", failures),
            fmt::format("{:.0f}% of written bytes compared",
                        100 * static_cast<double>(coverage.compared_bytes()) / written)};
  }
};

}  // namespace

Table measure_agreement(const Setting& setting) {
  const std::atomic<bool> never = false;
  std::vector<Agreement> tallies;
  std::vector<hunt::TargetSpec> specs = hunt::installed_targets({});
  hunt::resolve_targets(specs);
  for (const hunt::TargetSpec& spec : specs) {
    std::filesystem::create_directories(setting.scratch / spec.name);
    tallies.push_back({hunt::make_target(spec, setting.scratch / spec.name, never)});
  }
  size_t judged = 0;
  const auto sources =
      hunt::shader_sources(setting.data.empty() ? setting.shaders : std::vector{setting.data / "corpus"});
  for (const hunt::ShaderSource& source : sources) {
    const hunt::ShaderFile file = hunt::read_shader_file(source, {.scalar_block_layout = true}, 8);
    const std::vector<run::Style> input_sets = hunt::input_sets_of(file);
    if (!hunt::shader_on(file, input_sets[0]).is_judged()) continue;
    ++judged;
    for (Agreement& tally : tallies) tally.add(file, input_sets);
  }
  Table table = {
      {"Modules with a result to compare", std::to_string(judged), fmt::format("{} in all", sources.size()), ""}};
  for (const Agreement& tally : tallies) table.push_back(tally.row());
  return table;
}

}  // namespace morph::bench
