#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "base/files.h"

namespace morph {
struct Replay;
struct StepNote;
}  // namespace morph

// What several subcommands write.
namespace morph::cli {

// Throws Error if a variant and its logs could not be written there, or would replace the original.
void check_output(const Path& output, const Path& original);

// Throws Error if the logs beside `output` would replace the log that was read, and so lose steps.
void check_keeps_log(const Path& output, const Path& log);

void print_json(const nlohmann::json& value);

// On standard error: how many steps were skipped and why, and the rules that risky steps broke.
void print_replay_notes(const Replay& replay);
nlohmann::json notes_as_json(const std::vector<StepNote>& notes);

}  // namespace morph::cli
