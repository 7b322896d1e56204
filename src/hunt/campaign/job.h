#pragma once

#include "hunt/campaign/corpus.h"
#include "hunt/campaign/refusals.h"
#include "hunt/campaign/schedule.h"
#include "hunt/invented/inventions.h"
#include "hunt/targets/workspace.h"
#include "hunt/triage/stopwatch.h"

namespace morph::hunt {

// What the jobs of one run of a hunt share.
struct Campaign {
  const HuntOptions& options;
  Corpus& corpus;
  Ledger& ledger;
  Schedule& schedule;
  const Workspace& workspace;
  // For each target.
  std::vector<Refusals> refusals = std::vector<Refusals>(options.targets.size());
  std::vector<Inventions> inventions = std::vector<Inventions>(options.targets.size());
  // The failures that an earlier run left unshrunk, and the next one to take.
  std::vector<Finding> left_over;
  std::atomic<size_t> next_left_over = 0;

  Stopwatch watch;
  // No more variants are made, but shrinking and reducing go on until the watch shows `closing_time`.
  std::atomic<bool> closing = false;
  double closing_time = 0;
  std::atomic<bool> cancel = false;
};

// One job's share of the hunt, on the calling thread. Throws Cancelled or Error.
void run_job(Campaign& campaign, uint32_t number);

}  // namespace morph::hunt
