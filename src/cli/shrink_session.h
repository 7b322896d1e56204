#pragma once

#include <string>
#include <vector>

#include "cli/outside_test.h"
#include "engine/shrink/shrink.h"

namespace morph::cli {

// A shrink against an outside command, as both command lines run it.
struct ShrinkSession {
  // The candidate's path is added as the last argument.
  std::vector<std::string> test;
  Path output;
  // If set, candidates are written to <prefix><number>.spv and not to a scratch folder.
  std::string candidate_prefix;
  // For each test. 0 means ten times as long as the first one took, and at least ten seconds.
  double timeout_seconds = 0;
  ShrinkOptions options;
  bool validate_candidates = false;
};

// Keeps the best variant so far at session.output, and shows progress on standard error. Ctrl-C makes it return early.
// Throws Error if the test cannot be run, or if the start is not interesting.
ShrinkResult run_shrink_session(const Original& original, const Log& log, ShrinkSession session);

}  // namespace morph::cli
