#pragma once

#include "hunt/triage/blame.h"
#include "hunt/triage/ledger.h"

namespace morph::hunt {

// The name of the bug that a failure repeats, as far as a test or two can tell before it is shrunk. Otherwise the
// variant may lose the steps that trigger other bugs, so that shrinking cannot drift to those. Throws Cancelled.
std::optional<std::string> repeated_bug(const Probe& probe, Ledger& ledger, Variant& variant, Blame& blame,
                                        bool reduces);

}  // namespace morph::hunt
