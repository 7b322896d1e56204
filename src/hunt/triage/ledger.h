#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "hunt/results/evidence.h"
#include "hunt/results/results.h"

namespace morph::hunt {

// What the next variant does without, so as not to meet known bugs again.
struct Steering {
  std::vector<std::string> kinds;
  std::vector<std::string> passes;
};

// What a running hunt knows. All jobs share it.
class Ledger {
 public:
  using Listener = std::function<void(const Finding&)>;

  // `on_finding` hears of each new shrunk finding.
  Ledger(Results results, Listener on_finding);

  const Path& folder() const { return results_.folder; }
  Results snapshot() const;
  // Changes whenever a finding comes, goes or changes.
  uint64_t revision() const;
  void update(const std::function<void(Tallies&)>& change);
  void count_no_verdict(const std::string& target, const std::string& reason);

  // `tested` is how many variants the target has had. The tallies lag behind it by an amount that depends on timing.
  Steering steering(const std::string& target, uint64_t tested, Random& random) const;

  // Counts a repeat of the finding that has this signature and one of these passes, and gives its name.
  std::optional<std::string> count_if_known(const std::string& target, const Symptom& symptom, const Flags& passes);
  // Later passes can turn one bug into many symptoms.
  void add_symptom(const std::string& name, const Symptom& symptom);
  // The shrunk findings that a failure with no signature could be a repeat of.
  std::vector<Finding> lookalikes(const std::string& target, const Symptom& symptom, const Flags& passes) const;
  void count_repeat(const std::string& name);

  // Whether hangs, which are slow to shrink, have had less than their share of the target's time.
  bool has_time_for_exhaustion(const std::string& target) const;
  void spend_on_exhaustion(const std::string& target, double seconds);

  // Stores a confirmed failure before it is shrunk. Gives nothing if another job has just met the same one.
  std::optional<Finding> begin(Evidence evidence);
  // Each ends what begin() started.
  void finish(const Finding& unshrunk, Evidence evidence);
  void abandon(const Finding& unshrunk);

  // Hands each finding that awaits spirv-reduce to one job.
  std::optional<Finding> claim_reduction();
  size_t unclaimed_reductions() const;
  void end_reduction(Finding finding);

 private:
  struct Known {
    std::string name;
    std::string target;
    Symptom symptom;
    std::string pass;
  };

  void learn(const Finding& finding);
  std::optional<std::string> count_if_known_locked(const std::string& target, const Symptom& symptom,
                                                   const Flags& passes);
  void forget(const Finding& unshrunk, const StagedFolder& bin);

  mutable std::mutex mutex_;
  Results results_;
  Listener on_finding_;
  uint64_t revision_ = 0;
  std::vector<Known> known_;
  std::vector<Finding> to_reduce_;
  std::map<std::string, double> exhaustion_seconds_;
};

}  // namespace morph::hunt
