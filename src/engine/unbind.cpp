#include "engine/unbind.h"

#include <algorithm>

namespace morph {
namespace {

// Steps, over all replays. A log that has not shrunk far may keep some facts that it does not use.
constexpr int64_t kMostStepsReplayed = 200'000;

bool could_come_from_run(const pb::Fact& fact) {
  return fact.has_block_is_dead_fact() || fact.has_value_is_fixed_fact();
}

// Drops ever smaller runs of facts, as long as every step still applies and gives the same module.
class FactSieve {
 public:
  FactSieve(const Original& original, const Variant& variant) : variant_(variant), trial_(original) {
    for (const pb::Fact& fact : variant.log.provenance().facts().fact()) {
      if (could_come_from_run(fact)) kept_.push_back(&fact);
    }
  }

  std::vector<const pb::Fact*> needed() {
    sift(0, kept_.size());
    std::erase(kept_, nullptr);
    return kept_;
  }

 private:
  void sift(size_t first, size_t count) {
    if (count == 0 || budget_ <= 0) return;
    std::vector<const pb::Fact*> fewer = kept_;
    std::fill_n(fewer.begin() + static_cast<std::ptrdiff_t>(first), count, nullptr);
    if (suffice(fewer)) {
      kept_ = std::move(fewer);
    } else if (count > 1) {
      sift(first, count / 2);
      sift(first + count / 2, count - count / 2);
    }
  }

  bool suffice(const std::vector<const pb::Fact*>& facts) {
    State& state = trial_.state;
    state.facts.dead_blocks = {};
    state.facts.fixed_values.clear();
    for (const pb::Fact* fact : facts) {
      if (fact != nullptr) state.facts.add_given(state.module, *fact);
    }
    budget_ -= variant_.log.transformation_size();
    const Replay result = replay(trial_, variant_.log);
    return result.skipped.empty() && result.variant.words == variant_.words;
  }

  const Variant& variant_;
  Original trial_;
  // Null for those that have gone.
  std::vector<const pb::Fact*> kept_;
  int64_t budget_ = kMostStepsReplayed;
};

}  // namespace

bool drop_unused_run_facts(const Original& original, Variant& variant) {
  if (!is_bound(variant.log)) return false;
  const std::vector<const pb::Fact*> needed = FactSieve(original, variant).needed();
  pb::Provenance& record = *variant.log.mutable_provenance();
  pb::FactSequence rest;
  for (const pb::Fact& fact : record.facts().fact()) {
    if (!could_come_from_run(fact) || std::ranges::count(needed, &fact) != 0) *rest.add_fact() = fact;
  }
  if (rest.fact_size() == record.facts().fact_size()) return false;
  *record.mutable_facts() = std::move(rest);
  if (needed.empty()) record.clear_bound_inputs_hash();
  return true;
}

}  // namespace morph
