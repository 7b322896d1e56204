#pragma once

#include "hunt/targets/observation.h"
#include "hunt/targets/spec.h"

namespace morph::hunt {

// Of hunt.sqlite, finding.json, the files beside it and the JSON output.
constexpr uint32_t kResultsFormatVersion = 1;

// One bug, as its finding.json describes it.
struct Finding : Symptom {
  struct Step {
    std::string kind;
    std::string sentence;
  };

  // Its folder's name.
  std::string name;
  TargetSpec target;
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
  bool shrunk = false;
  // Whether spirv-reduce has yet to try.
  bool awaits_reduction = false;

  bool is_own_bug() const { return target.type == TargetType::Self; }
  // A hang may yet turn out to be a large variant that is merely slow.
  bool counts() const { return !is_own_bug() && (shrunk || !is_exhaustion()); }
  // Within the results folder.
  Path place() const;
  // Without the target's name.
  std::string title() const;
  // A stack says where a crash is, whichever pass led there. One message can come from bugs in several passes.
  std::string telling_pass() const { return frames.empty() ? pass : ""; }
  // The same for the same bug, in any hunt on this build of the target.
  std::string group_name() const;
};

nlohmann::json finding_as_json(const Finding& finding);
void write_finding(const Path& folder, const Finding& finding);
// Reads the name and the verdict, which every sort of record has. Throws Error.
Finding read_record(const Path& path, void (*read_rest)(const nlohmann::json&, Finding&));
// Throws Error.
Finding read_finding(const Path& folder);

}  // namespace morph::hunt
