#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/files.h"

namespace morph::hunt {

constexpr const char* kStoreName = "hunt.sqlite";
constexpr const char* kKnownFolder = "known";

// How much of what a shader writes is compared on a target, summed over its sets of inputs.
struct ComparedTally {
  uint64_t input_sets = 0;
  uint64_t exact_bytes = 0;
  uint64_t bounded_bytes = 0;
  uint64_t skipped_bytes = 0;
  // What leaves out the most, in words.
  std::string skipped_because;

  std::string text() const;
  bool operator==(const ComparedTally&) const = default;
};

struct TargetTally {
  // As --target takes it.
  std::string target;
  std::string version;
  // Also the place in its sequence of seeds from which a hunt resumes.
  uint64_t variants = 0;
  // Of jobs' time.
  double seconds = 0;
  // How often each reason left a variant without a verdict.
  std::map<std::string, uint64_t> no_verdict;
  // The reason for each shader.
  std::map<std::string, std::string> set_aside;
  // By shader.
  std::map<std::string, ComparedTally> compared;

  uint64_t without_verdict() const;
  bool operator==(const TargetTally&) const = default;
};

// A bug that was given with --known, and what its reproducer does on the hunt's target.
struct KnownTally {
  std::string target;
  std::string title;
  // As `recheck` names it.
  std::string state;

  bool is_fixed() const { return state == "fixed"; }
  bool operator==(const KnownTally&) const = default;
};

// Where a known bug's files are within the results folder, and its key among the repeats.
inline std::string known_place(const std::string& name) { return fmt::format("{}/{}", kKnownFolder, name); }

// Everything about a hunt but its findings.
struct Tallies {
  // Nothing for merged results, which cannot be resumed.
  std::optional<uint64_t> seed;
  std::string shard;
  double seconds = 0;
  // By name.
  std::map<std::string, TargetTally> targets;
  std::map<std::string, uint64_t> steps_by_kind;
  // Of jobs' time.
  std::map<std::string, double> seconds_by_activity;
  // How many variants showed each finding, beyond the first, and each known bug.
  std::map<std::string, uint64_t> repeats;
  // By name.
  std::map<std::string, KnownTally> known;

  uint64_t variants() const;
  bool operator==(const Tallies&) const = default;
};

struct DamagedStore : Error {
  using Error::Error;
};

// Both take the results folder, and throw Error. Reading gives nothing if no tallies were ever written there.
std::optional<Tallies> read_tallies(const Path& folder);
// All or nothing.
void write_tallies(const Path& folder, const Tallies& tallies);

}  // namespace morph::hunt
