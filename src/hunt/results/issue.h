#pragma once

#include "hunt/results/finding.h"

namespace morph::hunt {

constexpr std::string_view kCutShortNote = "Reduction was cut short, so a smaller module may fail too.";

// What was observed and why it is a bug, in a few sentences that hold no text from a compiler.
std::string account_of(const Finding& finding);

// Writes issue.md from the finding and the files in its folder.
void write_issue(const Path& folder, const Finding& finding);

}  // namespace morph::hunt
