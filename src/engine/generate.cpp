#include "engine/generate.h"

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "kinds/proposer.h"
#include "kinds/registry.h"

namespace morph {
namespace {

constexpr uint32_t kFewestDefaultSteps = 600;
constexpr uint32_t kMostDefaultSteps = 2000;
// Instructions, on average.
constexpr uint64_t kGrowthForEachStep = 6;
constexpr uint32_t kFollowUpPercent = 45;
// Bursts that add nothing before the run takes in every proposer, and as many again before it gives up.
constexpr uint32_t kPatience = 400;

// Which proposers take part in one run, and how often each is tried.
class Mix {
 public:
  Mix(const GenerateOptions& options, Random& random, bool everything) {
    const auto listed = [](const std::vector<std::string>& names, std::string_view name) {
      return std::ranges::find(names, name) != names.end();
    };
    const uint32_t enabled_percent = everything || !options.only_kinds.empty() ? 100 : random.between(55, 95);
    for (const RegisteredKind& entry : all_kinds()) {
      const KindInfo& info = entry.kind->info;
      const bool allowed = info.propose != nullptr && (entry.is_classic() || !options.classic) &&
                           (options.only_kinds.empty() || listed(options.only_kinds, entry.name)) &&
                           !listed(options.avoided_kinds, entry.name);
      if (!allowed || !random.percent(enabled_percent)) continue;
      total_ += info.weight * random.pick({1U, 2U, 2U, 3U, 4U, 8U});
      members_.push_back({&entry, total_, {}});
    }
    if (options.follow_ups) link_follow_ups();
  }

  bool empty() const { return total_ == 0; }

  const RegisteredKind& next(Random& random, bool last_was_productive) {
    const std::vector<size_t>& follow_ups = members_[last_].follow_ups;
    if (last_was_productive && !follow_ups.empty() && random.percent(kFollowUpPercent)) {
      last_ = random.pick(follow_ups);
    } else {
      const auto drawn = std::ranges::upper_bound(members_, random.below(total_), {}, &Member::rate_so_far);
      last_ = static_cast<size_t>(drawn - members_.begin());
    }
    return *members_[last_].entry;
  }

 private:
  struct Member {
    const RegisteredKind* entry;
    uint32_t rate_so_far;
    std::vector<size_t> follow_ups;
  };

  void link_follow_ups() {
    for (Member& member : members_) {
      std::istringstream names(member.entry->kind->info.follow_ups);
      for (std::string name; names >> name;) {
        const auto found = std::ranges::find(members_, name, [](const Member& other) { return other.entry->name; });
        if (found != members_.end()) member.follow_ups.push_back(static_cast<size_t>(found - members_.begin()));
      }
    }
  }

  std::vector<Member> members_;
  uint32_t total_ = 0;
  size_t last_ = 0;
};

void propose_until_stuck(Proposer& proposer, Mix mix, const Log& log, std::vector<size_t>* proposers) {
  for (uint32_t idle = 1; !mix.empty() && idle < kPatience && proposer.has_steps_left() && proposer.has_room(1);) {
    const int steps = log.transformation_size();
    const RegisteredKind& entry = mix.next(proposer.random, idle == 0);
    for (uint32_t burst = proposer.random.between(1, 3); burst > 0; --burst) proposer.run(entry.kind->info.propose);
    if (proposers != nullptr) proposers->resize(static_cast<size_t>(log.transformation_size()), entry.index());
    idle = log.transformation_size() == steps ? idle + 1 : 0;
  }
}

}  // namespace

Variant generate(const Original& original, const GenerateOptions& options) {
  for (const std::string& name : options.only_kinds) {
    if (kind_named(name) == nullptr) fail("there is no kind '{}'; 'spirv-morph kinds' lists them", name);
  }
  Random random(options.seed);
  const uint32_t drawn_steps = random.between(kFewestDefaultSteps, kMostDefaultSteps);
  const uint32_t steps = options.steps.value_or(drawn_steps);
  State state = original.state;
  const auto max_size =
      static_cast<uint32_t>(state.module.size() + kGrowthForEachStep * std::max(steps, kFewestDefaultSteps));

  Variant variant;
  const ProposerOptions proposer_options{options.inexact_floats, options.mix_signedness, options.classic,
                                         options.donors, options.features};
  Proposer proposer(state, random, variant.log, proposer_options, steps, max_size);
  propose_until_stuck(proposer, Mix(options, random, options.all_proposers), variant.log, options.proposers);
  if (proposer.has_steps_left())
    propose_until_stuck(proposer, Mix(options, random, true), variant.log, options.proposers);

  *variant.log.mutable_provenance() = original.provenance();
  variant.log.mutable_provenance()->set_seed(options.seed);
  variant.words = state.module.words();
  return variant;
}

}  // namespace morph
