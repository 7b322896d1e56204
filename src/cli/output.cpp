#include "cli/output.h"

#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "engine/replay.h"
#include "log/log_file.h"

namespace morph::cli {
namespace {

void print_grouped(const std::vector<StepNote>& notes) {
  // By kind and rule: the first step, and how many.
  std::map<std::pair<std::string_view, std::string_view>, std::pair<uint32_t, size_t>> groups;
  for (const StepNote& note : notes) ++groups.try_emplace({note.kind, note.rule}, note.index, 0).first->second.second;
  for (const auto& [cause, group] : groups) {
    fmt::print(stderr, "  {:>5} {}: {} (first at step {})\n", group.second, cause.first, cause.second, group.first + 1);
  }
}

}  // namespace

void check_output(const Path& output, const Path& original) {
  std::error_code error;
  if (std::filesystem::equivalent(output, original, error)) {
    fail("{}: the output would replace the original, which replaying the log needs", output.string());
  }
  if (log_path_for(output) == output) fail("{}: the module would replace its own log", output.string());
  check_writable(output);
  check_writable(log_path_for(output));
}

void check_keeps_log(const Path& output, const Path& log) {
  std::error_code error;
  const Path binary = log_path_for(output);
  if (std::filesystem::equivalent(binary, log, error) ||
      std::filesystem::equivalent(binary.string() + "_json", log, error)) {
    fail("{}: the shorter log beside {} would replace it; choose another output", log.string(), output.string());
  }
}

void print_json(const nlohmann::json& value) {
  fmt::print("{}\n", value.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_replay_notes(const Replay& replay) {
  fmt::print(stderr, "Applied {} steps and skipped {}{}\n", replay.variant.log.transformation_size(),
             replay.skipped.size(), replay.skipped.empty() ? "." : ":");
  print_grouped(replay.skipped);
  if (replay.warnings.empty()) return;
  fmt::print(stderr, "Warning: these steps from {} break a soundness rule, and may change the result:\n",
             replay.state.lenient ? "spirv-fuzz" : "an earlier release");
  print_grouped(replay.warnings);
}

nlohmann::json notes_as_json(const std::vector<StepNote>& notes) {
  nlohmann::json list = nlohmann::json::array();
  for (const StepNote& note : notes)
    list.push_back({{"step", note.index + 1}, {"kind", note.kind}, {"rule", note.rule}});
  return list;
}

}  // namespace morph::cli
