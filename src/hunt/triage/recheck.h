#pragma once

#include "hunt/results/finding.h"
#include "hunt/targets/workspace.h"

namespace morph::hunt {

struct Recheck {
  // Changed is a failure of another sort.
  enum class State : uint8_t { Fixed, StillFails, Changed, NoVerdict };

  Finding finding;
  State state = State::NoVerdict;
  // What happens now. Empty if it is fixed.
  std::string detail;

  bool fails() const { return state == State::StillFails || state == State::Changed; }
  // As in JSON output.
  std::string_view state_name() const;
};

// Runs the finding or reproducer in `folder` on `spec`, which is resolved. Throws Error.
Recheck recheck(const Finding& finding, const Path& folder, const TargetSpec& spec, const Workspace& workspace);

}  // namespace morph::hunt
