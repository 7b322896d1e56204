#pragma once

#include "hunt/results/collection.h"
#include "hunt/targets/target.h"
#include "hunt/triage/ledger.h"

// Bugs that were found before. What a bug looks like changes from build to build, so no stored signature is trusted:
// each bug's module is run on the build at hand, and failures are compared with what that gives.
namespace morph::hunt {

// Tells the ledger of each of the bugs that is the target's, and how it shows now. Throws Cancelled.
void learn_known_bugs(const std::vector<StoredBug>& bugs, Target& target, const std::vector<TargetSpec>& all_targets,
                      Ledger& ledger);

// The same for the findings in the ledger's own folder, whose signatures another release may have worded.
void relearn_findings(Target& target, Ledger& ledger);

// The name of the bug, among those that come with the program, that the finding is. Empty if none. Throws Cancelled.
std::string listed_bug_like(const Finding& finding, Target& target, Ledger& ledger);

}  // namespace morph::hunt
