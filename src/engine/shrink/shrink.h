#pragma once

#include <atomic>
#include <functional>

#include "engine/replay.h"

namespace morph {

// With more than one job it is called from several threads at once. An exception ends the shrink.
using InterestingnessTest = std::function<bool(const Words& module)>;

struct ShrinkOptions {
  uint32_t max_tests = UINT32_MAX;
  uint32_t jobs = 1;
  // A module is interesting if any of this many runs says so.
  uint32_t repeat = 1;
  // How often the result is tested again, to notice a flaky test. It is anyway if answers contradicted each other.
  uint32_t confirmations = 0;
  // Stops the search, which then gives its best so far.
  const std::atomic<bool>* cancel = nullptr;
  // Called with the start and then with each smaller variant that is interesting.
  std::function<void(const Variant&, uint32_t tests)> on_progress;
};

struct ShrinkResult {
  // If not, nothing was shrunk.
  bool start_is_interesting = false;
  Variant best;
  // Those of the log that applied.
  uint32_t start_steps = 0;
  uint32_t tests = 0;
  // It reached max_tests or was cancelled.
  bool stopped_early = false;
  // The test gave two answers for one module.
  bool flaky = false;
};

// Looks for a short subsequence of the log, with simpler steps, whose variant is still interesting.
ShrinkResult shrink(const Original& original, const Log& log, const InterestingnessTest& test,
                    const ShrinkOptions& options = {});

}  // namespace morph
