#include "hunt/campaign/refusals.h"

#include <algorithm>

#include "engine/search/search.h"
#include "kinds/registry.h"

namespace morph::hunt {
namespace {

// The share of variants that one kind may spoil, in each pipeline's record.
constexpr double kAllowedLoss = 0.004;
constexpr double kLeastShare = 0.01;

bool is_refused(Target& target, const Trial& trial, const Flags& flags, const Words& module) {
  Trial compiling = trial;
  compiling.flags = flags;
  compiling.sought = Verdict::Crash;
  return target.test(module, compiling).is_unsupported;
}

}  // namespace

Flags Refusals::flags_for(const Target& target, const Shader& shader, const Flags& drawn) const {
  const std::scoped_lock lock(mutex_);
  return refused_originals_.contains({shader.original.name, drawn}) ? target.usual_flags() : drawn;
}

std::vector<std::string> Refusals::avoided_kinds(const Target& target, const Flags& flags, Random& random) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> avoided;
  for (const auto& [pipeline, kinds] : records_) {
    if (pipeline != target.usual_flags() && pipeline != pipeline_of(target, flags)) continue;
    for (const auto& [kind, record] : kinds) {
      if (record.blamed == 0) continue;
      const double share = std::clamp(kAllowedLoss * record.tried / record.blamed, kLeastShare, 1.0);
      if (random.below(1000) >= share * 1000) avoided.emplace_back(all_kinds()[kind].name);
    }
  }
  return avoided;
}

void Refusals::learn(Target& target, const Trial& trial, const Variant& variant, const std::vector<size_t>& proposers,
                     const Observation& seen) {
  const Original& original = trial.shader->original;
  const Flags usual = target.usual_flags();
  Flags pipeline = pipeline_of(target, trial.flags);
  const bool is_for_all = pipeline == usual || (seen.is_unsupported && is_refused(target, trial, usual, variant.words));
  const Flags& flags = is_for_all && pipeline != usual ? usual : trial.flags;
  const bool is_original =
      seen.is_unsupported && (proposers.empty() || is_refused(target, trial, flags, original.words));
  std::optional<size_t> culprit;
  if (seen.is_unsupported && !is_original) {
    Bisection search(proposers.size());
    while (!search.is_done()) {
      const Replay prefix = replay(original, variant.log, {.max_steps = static_cast<uint32_t>(search.probe())});
      search.record(is_refused(target, trial, flags, prefix.variant.words));
    }
    culprit = proposers[search.length() - 1];
  }

  const std::scoped_lock lock(mutex_);
  if (is_original) {
    refused_originals_.emplace(original.name, trial.flags);
    return;
  }
  for (const size_t kind : std::set(proposers.begin(), proposers.end())) {
    ++records_[usual][kind].tried;
    if (pipeline != usual) ++records_[pipeline][kind].tried;
  }
  if (culprit) ++records_[is_for_all ? usual : pipeline][*culprit].blamed;
}

}  // namespace morph::hunt
