#pragma once

#include <optional>

#include "engine/shrink/shrink.h"
#include "hunt/triage/blame.h"
#include "hunt/triage/ledger.h"

namespace morph::hunt {

constexpr const char* kNoTimeForExhaustion = "over a limit, with no time left to look into it";

// Takes one failure to a finding, a repeat of one, our own bug, or no verdict. Its methods may throw Cancelled.
class Investigation {
 public:
  // `self` is the job's target for our own bugs.
  Investigation(Target& target, Target& self, Ledger& ledger, Trial trial)
      : target_(target), self_(self), ledger_(ledger), trial_(std::move(trial)) {}

  void examine(Variant variant, Observation seen);
  // For a failure of the original itself, which has been repeated already.
  void record_original(const Observation& seen);
  // Goes on with a failure that was confirmed and stored, perhaps by an earlier run.
  void shrink_stored(const Finding& unshrunk, const Log& log);

 private:
  const std::string& name() const { return target_.spec().name; }
  void give_up(const std::string& reason) { ledger_.count_no_verdict(name(), reason); }
  Observation test(const Words& module, const Flags& flags, double margin = 1);
  Observation test_for(const Symptom& symptom, const Words& module, const Flags& flags);

  bool is_repeat(Variant& variant, Observation& seen, const Flags& suspects);
  std::optional<Observation> repeated(const Words& module, const Symptom& symptom, const Flags& flags);
  void confirm_and_shrink(const Variant& variant, const Symptom& first, const Blame& blame);
  ShrinkResult shrink_keeping(Blame& found, const Log& start, const Path& progress);
  void finish(const Finding& unshrunk, const Variant& shrunk, const Blame& found, const Blame& blame);
  Evidence evidence_of(const Variant& variant, const Blame& blame) const;

  Target& target_;
  Target& self_;
  Ledger& ledger_;
  Trial trial_;
};

}  // namespace morph::hunt
