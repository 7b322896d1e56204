#include "hunt/campaign/corpus.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

// A shader that takes longer is drawn less often, so that it cannot take over the hunt.
constexpr double kFairSeconds = 0.5;

}  // namespace

Corpus::Corpus(const std::vector<Path>& places, ValidatorSettings validator, uint32_t size)
    : validator_(std::move(validator)), size_(size) {
  for (const Path& path : shader_files(places)) {
    Entry& entry = entries_.emplace_back();
    entry.path = path;
    if (std::ranges::count(places, path) != 0) entry.shader = read_shader(path, validator_, size_);
  }
}

std::optional<Baseline> Corpus::baseline_of(Entry& entry, Target& target, Ledger& ledger,
                                            const OnFailure& on_failure) const {
  const std::string& name = target.spec().name;
  std::unique_lock lock(entry.mutex);
  if (const auto known = entry.baselines.find(name); known != entry.baselines.end()) return known->second;
  try {
    if (!entry.shader && entry.unreadable_because.empty()) entry.shader = read_shader(entry.path, validator_, size_);
  } catch (const Error& error) {
    entry.unreadable_because = replaced(error.what(), entry.path.string() + ": ", "");
  }
  OriginalRun run;
  std::string reason = entry.unreadable_because;
  std::optional<Baseline> baseline;
  if (entry.shader) {
    run = run_original(target, *entry.shader);
    reason = (run.observation.is_failure() ? "the target gets it wrong: " : "") + run.observation.detail;
    if (run.observation.verdict == Verdict::Fine) baseline = run.baseline;
    if (baseline && baseline->wrote_spirv && !entry.shader->is_judged()) {
      reason = "for wrong results only: " + entry.shader->unjudged_because;
    }
  }
  entry.baselines[name] = baseline;
  ledger.update([&](Tallies& tallies) {
    auto& set_aside = tallies.targets[name].set_aside;
    set_aside.erase(printable(entry.path.string()));
    if (!reason.empty()) set_aside[printable(entry.path.string())] = printable(reason);
  });
  lock.unlock();
  if (entry.shader && run.observation.is_failure()) on_failure(*entry.shader, run);
  return baseline;
}

std::optional<Corpus::Ready> Corpus::draw(Target& target, Random& random, Ledger& ledger, const OnFailure& on_failure) {
  std::vector<Entry*> left;
  for (Entry& entry : entries_) left.push_back(&entry);
  std::optional<Ready> ready;
  while (!left.empty()) {
    std::swap(left[random.below(left.size())], left.back());
    Entry& entry = *left.back();
    left.pop_back();
    const auto baseline = baseline_of(entry, target, ledger, on_failure);
    if (!baseline || !entry.shader) continue;
    ready = {&*entry.shader, *baseline};
    if (baseline->cpu_seconds * random.below(100) <= kFairSeconds * 100) break;
  }
  return ready;
}

}  // namespace morph::hunt
