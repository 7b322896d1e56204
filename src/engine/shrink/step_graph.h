#pragma once

#include <vector>

#include "edit/state.h"
#include "engine/search/subset.h"

namespace morph {

// A log's steps, with what each needs of the earlier ones. Replaying is far cheaper than testing, so this finds out by
// replay what a test would otherwise have to.
class StepGraph {
 public:
  struct Run {
    Subset applied;
    State state;
  };

  // Leaves out the steps that are skipped.
  StepGraph(State start, const Log& log);

  const State& start() const { return start_; }
  Subset all() const;
  const pb::Transformation& step(uint32_t index) const { return steps_[index]; }
  // Returns the old step.
  pb::Transformation replace(uint32_t index, pb::Transformation step);
  // How likely it is, before any test, that a failure needs this step for its own sake.
  double weight(uint32_t index) const { return weights_[index]; }

  Run run(const Subset& subset) const;

  // The three below take their steps from `within`, in which all of `roots` apply.
  // The roots, and every step that made an id that they mention or use, and so on.
  Subset with_makers(const Subset& roots, const Subset& within) const;
  // Adds steps to `subset` until all the roots apply: one may need a fact or a shape that no id leads to.
  Run completed(Subset subset, const Subset& roots, const Subset& within) const;
  // The roots, and only the steps without which one of them would be skipped.
  Subset minimal(const Subset& roots, const Subset& within) const;

 private:
  // The first root that is skipped when `subset` runs on `state` from position `from`, or nothing.
  std::optional<uint32_t> first_skipped(State& state, const Subset& subset, size_t from, const Subset& roots,
                                        Subset* applied = nullptr) const;
  // One of the `missing` steps, all of which come before `root`. It is skipped when `subset` runs.
  uint32_t needed_by(uint32_t root, const Subset& subset, const Subset& missing) const;

  State start_;
  std::vector<pb::Transformation> steps_;
  std::vector<Subset> makers_;
  std::vector<double> weights_;
};

}  // namespace morph
