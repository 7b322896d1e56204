#pragma once

#include "engine/replay.h"
#include "hunt/results/finding.h"
#include "hunt/targets/target.h"

// The files in a finding's folder.
namespace morph::hunt {

struct Evidence {
  Finding finding;
  const Shader* shader = nullptr;
  Variant variant;
  Observation seen;
  Recipe recipe;
};

// `folder` exists.
void write_evidence(const Path& folder, const Evidence& evidence);

// What it takes to test a stored finding again.
struct StoredCase {
  Shader shader;
  Log log;
  Words variant;
};
// Throws Error.
StoredCase read_case(const Path& folder);

// Empty if it is missing, as it is when a running hunt has just moved its folder.
std::string text_if_present(const Path& path);

}  // namespace morph::hunt
