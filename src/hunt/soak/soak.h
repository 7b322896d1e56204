#pragma once

#include <functional>
#include <map>
#include <optional>

#include "engine/generate.h"
#include "run/comparison/outcome.h"

// Hunts for our own bugs: variants that are invalid, that do not replay, or that change a result or break a fact.
namespace morph::hunt {

struct SoakOptions {
  GenerateOptions generate;
  // Of each variant's log.
  uint32_t subsequences = 1;
  // Copies of each log with numbers changed at random. They are replayed and validated, but not run.
  uint32_t corruptions = 0;
  bool interpret = true;
  // The framebuffer's side.
  uint32_t size = 4;
  // If set, runs the original and each variant that the interpreter judged on a driver too.
  std::function<run::Outcome(const Words&, const run::Inputs&)> driver;
};

struct SoakFault {
  uint64_t seed = 0;
  // What is wrong, in one line.
  std::string problem;
  // The shortest log found that still shows a fault.
  Log log;
};

struct SoakTally {
  uint64_t variants = 0;
  uint64_t subsequences = 0;
  uint64_t corruptions = 0;
  // Variants and subsequences that the interpreter found to keep the result and the facts.
  uint64_t judged = 0;
  // Those of them that kept the result on the driver.
  uint64_t driver_agreed = 0;
  // Where the driver differs although the interpreter finds the variant equivalent.
  std::vector<SoakFault> driver_differences;
  std::vector<SoakFault> faults;
  std::map<std::string_view, uint64_t> steps_by_kind;
  // For each variant: how many kinds it uses, declarations aside.
  std::vector<uint32_t> kinds_in_variant;

  void add(const SoakTally& other);
};

// One variant from options.generate.seed, on inputs made up from the same seed, and its subsequences.
// An odd seed uses the facts from a run on them.
SoakTally soak(Original original, const SoakOptions& options);

}  // namespace morph::hunt
