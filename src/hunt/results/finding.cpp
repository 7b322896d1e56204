#include "hunt/results/finding.h"

#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json_shape.h"
#include "base/version.h"

namespace morph::hunt {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding::Step, kind, sentence)

namespace {

constexpr size_t kMostKindsInTitle = 4;

// Calls `visit` with the key and the member of each field that is stored as it is.
template <typename AnyFinding, typename Visit>
void visit_plain_fields(AnyFinding& finding, Visit visit) {
  visit("signature", finding.signature);
  visit("detail", finding.detail);
  visit("frames", finding.frames);
  visit("flags", finding.flags);
  visit("pass", finding.pass);
  visit("found_with", finding.found_with);
  visit("found_as", finding.found_as);
  visit("commands", finding.commands);
  visit("shader", finding.shader);
  visit("seed", finding.seed);
  visit("steps_at_start", finding.steps_at_start);
  visit("steps", finding.steps);
  visit("kinds", finding.kinds);
  visit("original_seconds", finding.original_seconds);
  visit("found_seconds", finding.found_seconds);
  visit("shrunk", finding.shrunk);
  visit("awaits_reduction", finding.awaits_reduction);
}

}  // namespace

Path Finding::place() const { return Path(!shrunk ? "unshrunk" : is_own_bug() ? "own-bugs" : "findings") / name; }

std::string Finding::title() const {
  constexpr std::array kNouns = {
      "", "", "Crash", "Valid input rejected", "Invalid output", "Wrong result", "Hang", "Runaway memory"};
  std::string text = kNouns.at(static_cast<size_t>(verdict));
  if (is_own_bug()) text = verdict == Verdict::WrongResult ? "Variant with another result" : "Invalid variant";
  if (!pass.empty()) text += fmt::format(" {} --{}", verdict == Verdict::Crash ? "in" : "from", pass);
  if (!shrunk) return text;
  if (steps.empty()) return text + " on an unchanged shader";
  if (!signature.empty() && !pass.empty()) return text;
  if (kinds.size() > kMostKindsInTitle) return fmt::format("{} after steps of {} kinds", text, kinds.size());
  return fmt::format("{} after {}", text, fmt::join(kinds, ", "));
}

std::string Finding::group_name() const {
  const std::string particulars = signature.empty() ? fmt::to_string(fmt::join(kinds, " ")) : signature;
  const uint64_t hash = hash_words(encode_string(telling_pass() + "\n" + particulars));
  return fmt::format("{}-{}-{:06x}", target.name, verdict_name(verdict), (hash ^ hash >> 32) & 0xffffff);
}

nlohmann::json finding_as_json(const Finding& finding) {
  nlohmann::json record = {{"format_version", kResultsFormatVersion},
                           {"tool_version", kVersion},
                           {"target", spec_as_json(finding.target)},
                           {"verdict", verdict_name(finding.verdict)},
                           {"title", finding.title()},
                           {"bound_to_inputs", finding.bound_to_inputs},
                           {"novelties", finding.novelties}};
  visit_plain_fields(finding, [&](const char* key, const auto& member) { record[key] = member; });
  return record;
}

void write_finding(const Path& folder, const Finding& finding) {
  write_file(folder / "finding.json",
             finding_as_json(finding).dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

Finding read_record(const Path& path, void (*read_rest)(const nlohmann::json&, Finding&)) {
  const std::string text = read_file(path, kMaxTextBytes);
  try {
    check_json_shape(text);
    const auto record = nlohmann::json::parse(text);
    if (record.at("format_version") > kResultsFormatVersion) fail("its format is newer than this release");
    Finding finding;
    finding.name = std::filesystem::canonical(path.parent_path()).filename();
    const auto verdict = failure_named(record.at("verdict").get<std::string>());
    if (!verdict) fail("its verdict is unknown");
    finding.verdict = *verdict;
    finding.bound_to_inputs = record.value("bound_to_inputs", false);
    read_rest(record, finding);
    return finding;
  } catch (const std::exception& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

Finding read_finding(const Path& folder) {
  return read_record(folder / "finding.json", [](const nlohmann::json& record, Finding& finding) {
    finding.target = spec_from_json(record.at("target"));
    finding.novelties = record.value("novelties", finding.novelties);
    visit_plain_fields(finding, [&](const char* key, auto& member) { record.at(key).get_to(member); });
  });
}

}  // namespace morph::hunt
