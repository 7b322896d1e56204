#pragma once

#include "hunt/results/collection.h"
#include "hunt/results/traits.h"
#include "hunt/targets/target.h"

namespace morph::hunt {

struct Recheck {
  // Changed is a failure of another sort. Predates is a pass on an older release than the one that failed.
  enum class State : uint8_t { Fixed, StillFails, Changed, NoVerdict, Predates };

  Finding finding;
  State state = State::NoVerdict;
  // What happens now. Empty if it is fixed.
  std::string detail;
  // If it fails: how, and the traits of the smallest module that is stored.
  Symptom symptom;
  Traits traits;

  bool fails() const { return state == State::StillFails || state == State::Changed; }
  bool passes() const { return state == State::Fixed || state == State::Predates; }
  // As in JSON output.
  std::string_view state_name() const;
};

// Runs a finding's modules, or a reproducer's, on the target. `margin` multiplies the limits for a hang.
// Throws Cancelled, or Error for a damaged folder.
Recheck recheck(const StoredBug& bug, Target& target, double margin = kExhaustionMargin);

// By the first dotted number in each, such as 2026.4. False if either has none.
bool is_older_version(const std::string& version, const std::string& than);

}  // namespace morph::hunt
