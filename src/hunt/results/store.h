#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/files.h"

namespace morph::hunt {

constexpr const char* kStoreName = "hunt.sqlite";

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

  bool operator==(const TargetTally&) const = default;
};

// Everything about a hunt but its findings.
struct Tallies {
  // Nothing for merged results, which cannot be resumed.
  std::optional<uint64_t> seed;
  std::string shard;
  double seconds = 0;
  // By name.
  std::map<std::string, TargetTally> targets;
  std::map<std::string, uint64_t> steps_by_kind;
  // How many variants showed each finding, beyond the first.
  std::map<std::string, uint64_t> repeats;

  uint64_t variants() const;
  bool operator==(const Tallies&) const = default;
};

// Both take the results folder, and throw Error. Reading gives nothing if no tallies were ever written there.
std::optional<Tallies> read_tallies(const Path& folder);
// All or nothing.
void write_tallies(const Path& folder, const Tallies& tallies);

}  // namespace morph::hunt
