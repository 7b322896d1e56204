#pragma once

#include <vector>

#include "engine/original.h"

namespace morph {

struct Variant {
  Words words;
  // The steps that applied, with their provenance.
  Log log;
};

// A step that was skipped, or that applied in spite of a rule.
struct StepNote {
  // In the log that was replayed, from 0.
  uint32_t index = 0;
  std::string_view kind;
  std::string_view rule;
};

struct Replay {
  Variant variant;
  State state;
  std::vector<StepNote> skipped;
  std::vector<StepNote> warnings;
};

// Whether the log's risky steps apply: its steps come from spirv-fuzz.
bool is_lenient(const Log& log);

// The original's state, set up for this log's rules and overflow ids.
State starting_state(const Original& original, const Log& log);

struct ReplayOptions {
  // Only the first steps.
  uint32_t max_steps = UINT32_MAX;
  // Verifies and validates after each step, and throws Error at the first one that leaves a fault.
  bool validate_each_step = false;
};

// Applies each step whose check passes, and skips the rest.
Replay replay(const Original& original, const Log& log, const ReplayOptions& options = {});

// The module and both forms of its log.
std::vector<FileContent> variant_files(const Variant& variant, const Path& path);

// Validates the variant, then writes its files together with those in `beside`. An invalid one is our bug: only the
// logs are left, and it throws Error.
void write_variant(const Original& original, const Variant& variant, const Path& path,
                   const std::vector<FileContent>& beside = {});

}  // namespace morph
