#include "engine/shrink/step_graph.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "kinds/registry.h"
#include "log/fields.h"

namespace morph {

StepGraph::StepGraph(State start, const Log& log) : start_(std::move(start)) {
  State state = start_;
  std::unordered_map<Id, uint32_t> maker_of;
  for (const pb::Transformation& step : log.transformation()) {
    const uint32_t old_rows = state.module.inst_rows();
    if (apply_step(state, step)) continue;
    const auto index = static_cast<uint32_t>(steps_.size());
    Subset makers;
    const auto note = [&](Id id) {
      const auto found = maker_of.find(id);
      if (found != maker_of.end() && found->second != index) makers.push_back(found->second);
    };
    for (const Id id : mentioned_ids(step)) note(id);

    double added = 0;
    for (const InstHandle handle : state.module.journal()) {
      const Inst inst(&state.module, handle);
      if (inst.id() != 0 && !start_.module.def(inst.id())) maker_of.try_emplace(inst.id(), index);
      if (inst.index() < old_rows && !is_branch(inst)) continue;
      added += inst.block() ? 1 : 0;
      note(inst.type_id());
      for (uint32_t word = 0; word < inst.size(); ++word) note(inst.is_id(word) ? inst[word] : 0);
    }
    std::ranges::sort(makers);
    makers.erase(std::unique(makers.begin(), makers.end()), makers.end());
    steps_.push_back(step);
    makers_.push_back(std::move(makers));
    weights_.push_back((kind_of(step)->kind->info.prepares ? 0.05 : 0.5) + added / 2);
  }
}

Subset StepGraph::all() const { return indices_below(steps_.size()); }

pb::Transformation StepGraph::replace(uint32_t index, pb::Transformation step) {
  return std::exchange(steps_[index], std::move(step));
}

StepGraph::Run StepGraph::run(const Subset& subset) const {
  Run result{{}, start_};
  first_skipped(result.state, subset, 0, {}, &result.applied);
  return result;
}

std::optional<uint32_t> StepGraph::first_skipped(State& state, const Subset& subset, size_t from, const Subset& roots,
                                                 Subset* applied) const {
  for (const uint32_t index : std::span(subset).subspan(from)) {
    if (!apply_step(state, steps_[index])) {
      if (applied != nullptr) applied->push_back(index);
    } else if (std::ranges::binary_search(roots, index)) {
      return index;
    }
  }
  return std::nullopt;
}

Subset StepGraph::with_makers(const Subset& roots, const Subset& within) const {
  std::vector<bool> needed(steps_.size());
  for (const uint32_t root : roots) needed[root] = true;
  Subset found;
  for (size_t at = within.size(); at-- > 0;) {
    if (!needed[within[at]]) continue;
    found.push_back(within[at]);
    for (const uint32_t maker : makers_[within[at]]) needed[maker] = true;
  }
  std::ranges::reverse(found);
  return found;
}

// With all that is missing the root applies, so bisecting finds a step that it needs.
uint32_t StepGraph::needed_by(uint32_t root, const Subset& subset, const Subset& missing) const {
  // Every later trial starts with the steps before `shared`, and this is the state after them.
  State snapshot = start_;
  uint32_t shared = 0;
  size_t low = 0;
  for (size_t high = missing.size() - 1; low < high;) {
    const size_t middle = (low + high) / 2;
    Subset trial = united(subset, Subset(missing.data(), &missing[middle] + 1));
    std::erase_if(trial, [&](uint32_t index) { return index < shared || index > root; });
    size_t at = 0;
    for (shared = missing[low] + 1; trial[at] < shared; ++at) apply_step(snapshot, steps_[trial[at]]);
    State state = snapshot;
    if (first_skipped(state, trial, at, {root})) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return missing[low];
}

StepGraph::Run StepGraph::completed(Subset subset, const Subset& roots, const Subset& within) const {
  while (true) {
    Run result{{}, start_};
    const auto skipped = first_skipped(result.state, subset, 0, roots, &result.applied);
    if (!skipped) return result;
    Subset missing = without(within, subset);
    missing.erase(std::ranges::lower_bound(missing, *skipped), missing.end());
    if (missing.empty()) return run(within);
    subset = united(subset, with_makers({needed_by(*skipped, subset, missing)}, within));
  }
}

Subset StepGraph::minimal(const Subset& roots, const Subset& within) const {
  Subset subset = completed(with_makers(roots, within), roots, within).applied;
  for (size_t before = SIZE_MAX; subset.size() < std::exchange(before, subset.size());) {
    // The state before the step at `at`, so that each trial replays only what follows.
    State snapshot = start_;
    for (size_t at = 0; at < subset.size();) {
      if (!std::ranges::binary_search(roots, subset[at])) {
        State state = snapshot;
        Subset rest(subset.begin(), subset.begin() + static_cast<std::ptrdiff_t>(at));
        if (!first_skipped(state, subset, at + 1, roots, &rest)) {
          subset = std::move(rest);
          continue;
        }
      }
      apply_step(snapshot, steps_[subset[at++]]);
    }
  }
  return subset;
}

}  // namespace morph
