#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "hunt/results/collection.h"
#include "hunt/results/evidence.h"
#include "hunt/results/results.h"

namespace morph::hunt {

// What the next variant does without, so as not to meet known bugs again.
struct Steering {
  std::vector<std::string> kinds;
  std::vector<std::string> passes;
  // Of reduced modules, for an invented shader.
  std::vector<std::string> traits;
};

// What a running hunt knows. All jobs share it.
class Ledger {
 public:
  using Listener = std::function<void(const Finding&)>;

  // `on_finding` hears of each new shrunk finding.
  Ledger(Results results, Listener on_finding);

  const Path& folder() const { return results_.folder; }
  // Where a failure's log is saved while it is shrunk.
  Path progress_file(const Finding& unshrunk) const { return folder() / unshrunk.place() / "progress.transformations"; }
  Results snapshot() const;
  // Changes whenever a finding comes, goes or changes.
  uint64_t revision() const;
  void update(const std::function<void(Tallies&)>& change);
  void count_no_verdict(const std::string& target, const std::string& reason);
  void note_damage(const std::string& line);

  // `tested` is how many variants the target has had. The tallies lag behind it by an amount that depends on timing.
  Steering steering(const std::string& target, uint64_t tested, Random& random) const;

  // A sighting is one way in which a bug has shown: a finding with the bug's name, which is stored only if it is the
  // simplest. A known bug's name is its known_place().
  void add_sighting(Finding sighting);
  // Keeps a copy of the bug's files unless it is fixed, and gives it any finding that turns out to be this bug.
  void add_known(const StoredBug& bug, const KnownTally& tally, std::optional<Finding> sighting);
  // How a bug that comes with the program shows on a target, if it does. `look` is asked once, without the lock.
  std::optional<Finding> listed_sighting(const std::string& target, const std::string& bug,
                                         const std::function<std::optional<Finding>()>& look);
  // The sightings with this symptom and, unless it is pinpointed, with one of these passes.
  std::vector<Finding> lookalikes(const std::string& target, const Symptom& symptom, const Flags& passes) const;
  void count_repeat(const std::string& name, bool is_in_standard_pipeline);
  // Whether a failure that is probably this bug again should be looked into anyway, since a second bug may hide behind
  // it. That is allowed `extra` times, and once more whenever the bug has been seen four times as often. With a
  // common symptom, every third gets one.
  bool claim_second_look(const Finding& sighting, uint32_t extra);

  // Whether hangs, which are slow to shrink, have had less than their share of the target's time.
  bool has_time_for_exhaustion(const std::string& target) const;
  void spend_on_exhaustion(const std::string& target, double seconds);

  // Stores a confirmed failure before it is shrunk. Gives nothing if another job has just met the same one.
  std::optional<Finding> begin(Evidence evidence);
  // Each ends what begin() started.
  void finish(const Finding& unshrunk, Evidence evidence);
  void abandon(const Finding& unshrunk);

  // Hands each finding that awaits reduction to one job, the most urgent first.
  std::optional<Finding> claim_reduction();
  size_t unclaimed_reductions() const;
  void end_reduction(const Finding& finding);

 private:
  Finding* finding_named(const std::string& name);
  void store(const Finding& finding, const StagedFolder& staged);
  void forget(const Finding& unshrunk, const StagedFolder& bin);

  mutable std::mutex mutex_;
  Results results_;
  Listener on_finding_;
  uint64_t revision_ = 0;
  std::vector<Finding> sightings_;
  // The known bugs that this run has been told of, by name.
  std::map<std::string, Finding> known_;
  // By target and bug.
  std::map<std::pair<std::string, std::string>, std::optional<Finding>> listed_;
  std::map<std::string, uint32_t> second_looks_;
  std::set<std::string> to_reduce_;
  // Their folders are a job's to write.
  std::set<std::string> being_reduced_;
  std::map<std::string, double> exhaustion_seconds_;
};

}  // namespace morph::hunt
