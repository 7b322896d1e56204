#pragma once

#include "hunt/results/evidence.h"
#include "hunt/triage/shrinking.h"

// Putting what is known of a failure into a finding.
namespace morph::hunt {

Evidence unshrunk_evidence(const Probe& probe, const Variant& variant, const Blame& blame);
Evidence shrunk_evidence(const Probe& probe, const Finding& unshrunk, const Shrunk& shrunk);

}  // namespace morph::hunt
