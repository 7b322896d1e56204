#pragma once

#include "engine/replay.h"
#include "hunt/results/finding.h"
#include "hunt/targets/target.h"

// The files in a finding's folder.
namespace morph::hunt {

// A reduced module, which is its own original, and what the target did with it.
struct ReducedCase {
  Shader shader;
  Observation seen;
};

struct Evidence {
  Finding finding;
  const Shader* shader = nullptr;
  Variant variant;
  Observation seen;
  Recipe recipe;
  std::optional<ReducedCase> reduced;
};

// `folder` exists.
void write_evidence(const Path& folder, const Evidence& evidence);
// Only the files whose names start with "reduced".
void write_reduced(const Path& folder, const Finding& finding, const ReducedCase& reduced);

// What it takes to test a stored finding again.
struct StoredCase {
  Shader shader;
  Log log;
  Words variant;
};
// Throws Error.
StoredCase read_case(const Path& folder);
// Nothing if it has not been reduced. Throws Error.
std::optional<Shader> read_reduced(const Path& folder, const Finding& finding, const StoredCase& stored);

// A module that stands alone for the finding. It is interpreted only if the finding needs running.
Shader shader_for(const Finding& finding, Original original, run::Inputs inputs);

// Empty if it is missing, as it is when a running hunt has just moved its folder.
std::string text_if_present(const Path& path);

}  // namespace morph::hunt
