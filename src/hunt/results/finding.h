#pragma once

#include <functional>
#include <optional>

#include "base/error.h"
#include "hunt/targets/observation.h"
#include "hunt/targets/spec.h"

namespace morph::hunt {

// Of hunt.sqlite, finding.json, the files beside it and the JSON output.
constexpr uint32_t kResultsFormatVersion = 1;

// For a stored file that is sound but too new, which unlike a damaged one must not be passed over.
struct NewerFormat : Error {
  using Error::Error;
};

// One bug, as its finding.json describes it.
struct Finding : Symptom {
  struct Step {
    std::string kind;
    std::string sentence;
  };

  // Of reduced.spv.
  struct Reduction {
    uint32_t lines = 0;
    uint32_t tests = 0;
    bool cut_short = false;
    // As the finding's own, but with the reduced module's ids, and its fewest passes.
    std::string detail;
    Flags flags;
    std::vector<std::string> commands;
    // What traits_of() gives.
    std::vector<std::string> traits;
    // The pass before the last, if the last does not fail on its output in a run of its own. Then the fault is in what
    // that pass leaves in memory, such as an analysis that is out of date.
    std::string stale_after;
  };

  // Its folder's name.
  std::string name;
  TargetSpec target = self_target();
  std::string detail;
  std::vector<std::string> frames;
  // The fewest that show it, and the last of those passes.
  Flags flags;
  std::string pass;
  // The flags with which the hunt met it. If they are a level such as -O, also what that gives for the variant.
  Flags found_with;
  std::string found_as;
  // Shell lines that show it, as a maintainer would type them. Empty if it takes spirv-morph.
  std::vector<std::string> commands;

  std::string shader;
  uint64_t seed = 0;
  uint32_t steps_at_start = 0;
  // Its steps rest on facts from a run, so the variant keeps the result only for the stored inputs.
  bool bound_to_inputs = false;
  // Empty until it is shrunk.
  std::vector<Step> steps;
  // The kinds of those steps, without the ones that only prepare the ground. Sorted.
  std::vector<std::string> kinds;
  // For a failure with no signature: the opcodes and enumerants that the variant has and the original lacks. Sorted.
  std::vector<std::string> novelties;
  // The original's CPU time on the target.
  double original_seconds = 0;
  // Into the hunt.
  double found_seconds = 0;
  // By a driver that runs other shaders.
  bool was_only_compiled = false;
  bool shrunk = false;
  // It has not been reduced, or not to the end.
  bool awaits_reduction = false;
  std::optional<Reduction> reduced;
  // The target's standard pipeline has not been seen to fail.
  bool needs_unusual_pass = false;
  // The known bug that it turned out to be after it was stored, and the bug among those that come with the program.
  std::string known_as;
  std::string listed_as;

  bool is_own_bug() const { return target.is_self(); }
  // As a new bug in a target.
  bool counts() const { return !is_own_bug() && known_as.empty(); }
  // Whether a module shows it only by being run, and so must have a defined result.
  bool needs_running() const {
    return verdict == Verdict::WrongResult || (target.runs_shaders() && !was_only_compiled);
  }
  // Whether many causes share its symptom, so that only its reduced module tells them apart.
  bool has_common_symptom() const {
    return verdict == Verdict::WrongResult || (verdict == Verdict::InvalidOutput && pass.empty());
  }
  // Lower is more urgent.
  int rank() const {
    return verdict == Verdict::WrongResult ? (needs_unusual_pass ? 1 : 0) : (needs_unusual_pass ? 3 : 2);
  }
  const std::string& shortest_detail() const { return reduced ? reduced->detail : detail; }
  // Of the files that go with its shortest module.
  std::string file_prefix() const { return reduced ? "reduced." : ""; }
  // Within the results folder.
  Path place() const;
  // Without the target's name.
  std::string title() const;
  // Such as "32 lines" or "4 steps".
  std::string size_text() const;
};

nlohmann::json finding_as_json(const Finding& finding);
void write_finding(const Path& folder, const Finding& finding);
// Reads the name and the verdict, which every sort of record has. Throws Error.
Finding read_record(const Path& path, const std::function<void(const nlohmann::json&, Finding&)>& read_rest);
// Throws Error.
Finding read_finding(const Path& folder);

}  // namespace morph::hunt
