#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "hunt/targets/spec.h"

namespace morph::bench {

// What every measurement works with.
struct Setting {
  Path program;
  // spirv-fuzz, if it is on PATH.
  std::optional<Path> peer;
  // The program of an earlier release.
  Path release;
  // As a hunt's --target takes them.
  std::vector<std::string> targets;
  // A folder with references/, replays/, corpus/ and tools/. Empty: the bundled shaders, and logs made from them.
  Path data;
  std::vector<Path> shaders;
  // The fragment shaders among them, as a list file.
  Path donor_list;
  Path scratch;
  uint32_t runs = 1000;
  uint32_t peer_runs = 240;
  // For counting failures: how many hunts, and the CPU time of each.
  uint32_t seeds = 3;
  uint32_t seconds = 600;
  // Where those hunts leave their counts, so that an interrupted benchmark resumes.
  Path kept;
};

struct Row {
  std::string what;
  std::string ours;
  std::string against;
  std::string ratio;
};

using Table = std::vector<Row>;

// In seconds, so far.
struct CpuTime {
  double own = 0;
  double children = 0;

  double total() const { return own + children; }
};
CpuTime cpu_time();

// Those that were named, or else spirv-opt, SPIRV-Cross and the drivers that run shaders, where installed.
std::vector<hunt::TargetSpec> targets_of(const Setting& setting);

// Stops it after the setting's CPU seconds. Throws Error if it ends before that.
void hunt_for_cpu_seconds(const Setting& setting, const Path& program, const std::vector<std::string>& arguments);

// Throws Error unless it succeeds.
run::ProcessResult must_run(const std::vector<std::string>& argv);

// Also prints the mix of kinds.
Table measure_generating(const Setting& setting);
Table measure_inventing(const Setting& setting);
Table measure_scaling(const Setting& setting);
Table measure_replaying(const Setting& setting);
Table measure_shrinking(const Setting& setting);
Table measure_reducing(const Setting& setting);
Table measure_hunt_share(const Setting& setting);
Table measure_hunt_memory(const Setting& setting);
// Also prints each difference.
Table measure_agreement(const Setting& setting);
// Also prints each failure, and keeps its shader.
Table measure_invented_agreement(const Setting& setting);
// Also prints when each cause was first found.
Table measure_yield(const Setting& setting);
// Also prints the failures.
Table measure_failures(const Setting& setting);

// The child process of measure_scaling(): prints the CPU seconds and the peak KiB of generating without validation.
int generate_only(const Path& shader, const Path& donors, uint32_t steps);

}  // namespace morph::bench
