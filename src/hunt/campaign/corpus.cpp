#include "hunt/campaign/corpus.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "engine/donor_files.h"
#include "hunt/targets/originals.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

// A shader that takes longer is drawn less often, so that it cannot take over the hunt.
constexpr double kFairSeconds = 0.5;
// Of the shaders that are kept ready. Any other is read and interpreted again whenever it is drawn.
constexpr size_t kMostKeptBytes = 64 * kMebibyte;

// Nothing for a shader that is set aside, or on a target that gives no results.
std::optional<ComparedTally> compared_in(const OriginalTrial& trial) {
  if (trial.usable_sets.empty()) return std::nullopt;
  if (!trial.set_aside_because.empty()) return ComparedTally{.skipped_because = printable(trial.set_aside_because)};
  if (trial.run.observation.actual.outputs.empty()) return std::nullopt;
  const run::Coverage& coverage = trial.coverage;
  return ComparedTally{trial.usable_sets.size(), coverage.exact_bytes, coverage.bounded_bytes, coverage.skipped_bytes(),
                       coverage.skipped.empty() ? "" : std::string(run::cause_words(coverage.main_cause()))};
}

}  // namespace

Path bundled_kernel_folder() { return data_folder() / "kernels"; }

Corpus::Corpus(const std::vector<Path>& places, ValidatorSettings validator, uint32_t size)
    : validator_(std::move(validator)), size_(size) {
  for (const ShaderSource& source : shader_sources(places)) {
    entries_.emplace_back(source);
    if (std::ranges::count(places, source.name()) != 0) read_shader_file(source, validator_, size_);
  }
}

const Corpus::Fitness& Corpus::fitness_of(Entry& entry, Target& target, Ledger& ledger, const OnFailure& on_failure) {
  const std::string& name = target.spec().name;
  std::unique_lock lock(entry.mutex);
  if (const auto known = entry.fitness.find(name); known != entry.fitness.end()) return known->second;
  std::optional<ShaderFile> file;
  OriginalTrial trial;
  try {
    file = read_shader_file(entry.source, validator_, size_);
  } catch (const Error& error) {
    trial.set_aside_because = replaced(error.what(), entry.source.name().string() + ": ", "");
  }
  if (file && !target.takes(file->original.state.module)) {
    trial.set_aside_because =
        target.spec().takes_only_kernels() ? "the target takes only kernels" : "the target takes no kernels";
  } else if (file) {
    for (const std::string& warning : entry.input_sets.empty() ? file->warnings : std::vector<std::string>()) {
      fmt::print(stderr, "Warning: {}: {}\n", printable(file->basis.name), printable(warning));
    }
    if (entry.input_sets.empty()) entry.input_sets = input_sets_of(*file);
    trial = try_original(target, *file, entry.input_sets);
  }
  const Fitness& fitness = entry.fitness[name] = {trial.run.baseline, trial.usable_sets};
  ledger.update([&](Tallies& tallies) {
    const std::string shader = printable(entry.source.name().string());
    TargetTally& tally = tallies.targets[name];
    tally.set_aside.erase(shader);
    tally.compared.erase(shader);
    if (const auto share = compared_in(trial)) tally.compared[shader] = *share;
    if (!trial.set_aside_because.empty()) tally.set_aside[shader] = printable(trial.set_aside_because);
  });
  lock.unlock();
  if (trial.failing) on_failure(*trial.failing, trial.run);
  return fitness;
}

std::shared_ptr<const Shader> Corpus::shader_of(Entry& entry, size_t input_set) {
  const std::scoped_lock lock(entry.mutex);
  if (const auto kept = entry.kept.find(input_set); kept != entry.kept.end()) return kept->second;
  std::shared_ptr<const Shader> shader;
  try {
    const ShaderFile file = read_shader_file(entry.source, validator_, size_);
    shader = std::make_shared<Shader>(with_run_facts(shader_on(file, entry.input_sets[input_set])));
  } catch (const Error&) {
    // The file has gone since it was first read.
    return nullptr;
  }
  if (const size_t bytes = shader->bytes(); kept_bytes_ + bytes <= kMostKeptBytes) {
    kept_bytes_ += bytes;
    entry.kept[input_set] = shader;
  }
  return shader;
}

std::optional<Corpus::Ready> Corpus::draw(Target& target, Random& random, Ledger& ledger, const OnFailure& on_failure) {
  std::vector<Entry*> left;
  static const std::array<Path, 2> bundled = {bundled_shader_folder(), bundled_kernel_folder()};
  const Path& bundled_for_others = bundled[target.spec().takes_only_kernels() ? 0 : 1];
  for (Entry& entry : entries_) {
    if (!entry.source.path.native().starts_with(bundled_for_others.native())) left.push_back(&entry);
  }
  std::optional<Ready> ready;
  while (!left.empty()) {
    std::swap(left[random.below(left.size())], left.back());
    Entry& entry = *left.back();
    left.pop_back();
    const Fitness& fitness = fitness_of(entry, target, ledger, on_failure);
    if (fitness.input_sets.empty()) continue;
    const bool is_fair = fitness.baseline.cpu_seconds * random.below(100) <= kFairSeconds * 100;
    auto shader = shader_of(entry, random.pick(fitness.input_sets));
    if (!shader) continue;
    ready = {std::move(shader), fitness.baseline};
    if (is_fair) break;
  }
  return ready;
}

}  // namespace morph::hunt
