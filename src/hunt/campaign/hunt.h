#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "engine/generate.h"
#include "hunt/results/collection.h"
#include "hunt/results/results.h"

namespace morph::hunt {

struct HuntOptions {
  // Files and folders.
  std::vector<Path> shaders;
  // Whether most tests start from invented shaders, and whether some variants take functions from them.
  bool invents = false;
  bool invents_donors = false;
  // Resolved.
  std::vector<TargetSpec> targets;
  Path folder;
  // Bugs that are counted but not reported again.
  std::vector<StoredBug> known;

  // Both count over all runs in the folder; the variants are for each target. 0 is no limit.
  double seconds = 0;
  uint64_t variants = 0;
  // It ends once it has a shrunk finding with one of these.
  std::vector<Verdict> stop_at;
  // By default the folder's, or else a random one.
  std::optional<uint64_t> seed;
  // It takes every seed whose place in the sequence leaves this remainder.
  uint64_t shard = 0;
  uint64_t shards = 1;
  uint32_t jobs = 1;

  // The seed and the avoided kinds are set for each variant, and the steps if they are not given.
  GenerateOptions generate;
  ValidatorSettings validator;
  // The framebuffer's side.
  uint32_t size = 8;
  bool reduce = true;

  // Ends the hunt at once. It can be resumed.
  const std::atomic<bool>* interrupt = nullptr;
  // Called several times a second, and from any job for each new shrunk finding.
  std::function<void(const Results&)> on_progress = [](const Results&) {};
  std::function<void(const Finding&)> on_finding = [](const Finding&) {};
};

// Starts a hunt in the folder, or resumes the one there. Throws Error, after saving what it can.
Results hunt(const HuntOptions& options);

}  // namespace morph::hunt
