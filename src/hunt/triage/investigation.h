#pragma once

#include "hunt/triage/ledger.h"
#include "hunt/triage/shrinking.h"

namespace morph::hunt {

constexpr const char* kNoTimeForExhaustion = "over a limit, with no time left to look into it";

// Takes one failure to a finding, a repeat of one, our own bug, or no verdict. Its methods may throw Cancelled.
class Investigation {
 public:
  // `self` is the job's target for our own bugs.
  Investigation(Target& target, Target& self, Ledger& ledger, Trial trial, bool reduces = false)
      : probe_(target, std::move(trial)), self_(self), ledger_(ledger), reduces_(reduces) {}

  void examine(Variant variant, const Observation& seen);
  // For a failure of the original itself, which has been repeated already.
  void record_original(const Observation& seen);
  // Goes on with a failure that an earlier run confirmed and stored.
  void resume(const Finding& unshrunk, const Log& log);

 private:
  void give_up(const std::string& reason) { ledger_.count_no_verdict(probe_.target().spec().name, reason); }
  // Counts it if so.
  bool is_pinpointed_repeat(const Observation& seen);
  bool is_repeat(Variant& variant, Blame& blame);
  void examine_sound(Variant variant, const Observation& seen);
  void shrink(const Finding& unshrunk, const Log& log, const Blame& blame);
  // No pass can be blamed for a shader from before legalisation, but reduction mostly leaves a legal one.
  bool starts_over_as_legal(const Finding& unshrunk, const ReducedCase& reduced, const Flags& flags);
  void finish(const Finding& unshrunk, const Shrunk& shrunk);

  Probe probe_;
  Target& self_;
  Ledger& ledger_;
  bool reduces_;
};

}  // namespace morph::hunt
