#include "hunt/results/finding.h"

#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json_shape.h"
#include "base/version.h"
#include "hunt/results/traits.h"
#include "hunt/text/text.h"

namespace morph::hunt {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding::Step, kind, sentence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding::Reduction, lines, tests, cut_short, detail, flags, commands, traits,
                                   stale_after)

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

// The same for those that the first release did not write.
template <typename AnyFinding, typename Visit>
void visit_optional_fields(AnyFinding& finding, Visit visit) {
  visit("novelties", finding.novelties);
  visit("pinpointed", finding.is_pinpointed);
  visit("needs_unusual_pass", finding.needs_unusual_pass);
  visit("only_compiled", finding.was_only_compiled);
  visit("known_as", finding.known_as);
  visit("listed_as", finding.listed_as);
}

}  // namespace

Path Finding::place() const { return Path(!shrunk ? "unshrunk" : is_own_bug() ? "own-bugs" : "findings") / name; }

std::string Finding::title() const {
  constexpr std::array kNouns = {"",
                                 "",
                                 "Crash",
                                 "Valid input rejected",
                                 "Invalid output",
                                 "Wrong result",
                                 "Hang",
                                 "Runaway memory",
                                 "Lost device",
                                 "GPU time-out"};
  std::string text = kNouns.at(static_cast<size_t>(verdict));
  if (is_own_bug()) text = verdict == Verdict::WrongResult ? "Variant with another result" : "Invalid variant";
  if (!pass.empty()) text += fmt::format(" {} --{}", verdict == Verdict::Crash ? "in" : "from", pass);
  if (!shrunk) return text;
  if (reduced && !reduced->stale_after.empty())
    return fmt::format("{} in one run with --{}", text, reduced->stale_after);
  if (reduced) {
    // The kinds say how the hunt came upon it, which means nothing to the target's maintainers.
    const Traits telling = traits_for_title(reduced->traits);
    const bool are_shown = !is_pinpointed && !telling.empty() && telling.size() <= kMostKindsInTitle;
    return are_shown ? fmt::format("{} with {}", text, fmt::join(telling, ", ")) : text;
  }
  if (steps.empty()) return text + " on an unchanged shader";
  if (!signature.empty() && !pass.empty()) return text;
  if (kinds.size() > kMostKindsInTitle) return fmt::format("{} after steps of {} kinds", text, kinds.size());
  return fmt::format("{} after {}", text, fmt::join(kinds, ", "));
}

std::string Finding::size_text() const {
  if (reduced) return counted(reduced->lines, "line") + (reduced->cut_short ? ", reduction cut short" : "");
  return shrunk ? counted(steps.size(), "step") : "not yet shrunk";
}

nlohmann::json finding_as_json(const Finding& finding) {
  nlohmann::json record = {{"format_version", kResultsFormatVersion},
                           {"tool_version", kVersion},
                           {"target", spec_as_json(finding.target)},
                           {"verdict", verdict_name(finding.verdict)},
                           {"title", finding.title()},
                           {"bound_to_inputs", finding.bound_to_inputs}};
  const auto store = [&](const char* key, const auto& member) { record[key] = member; };
  visit_plain_fields(finding, store);
  visit_optional_fields(finding, store);
  if (finding.reduced) record["reduced"] = *finding.reduced;
  return record;
}

void write_finding(const Path& folder, const Finding& finding) {
  write_file(folder / "finding.json",
             finding_as_json(finding).dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

Finding read_record(const Path& path, const std::function<void(const nlohmann::json&, Finding&)>& read_rest) {
  const std::string text = read_file(path, kMaxTextBytes);
  try {
    check_json_shape(text);
    const auto record = nlohmann::json::parse(text);
    if (record.at("format_version").get<uint64_t>() > kResultsFormatVersion) {
      throw NewerFormat(path.string() + ": its format is newer than this release");
    }
    Finding finding;
    finding.name = std::filesystem::canonical(path.parent_path()).filename();
    const auto verdict = failure_named(record.at("verdict").get<std::string>());
    if (!verdict) fail("its verdict is unknown");
    finding.verdict = *verdict;
    finding.bound_to_inputs = record.value("bound_to_inputs", false);
    read_rest(record, finding);
    return finding;
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

Finding read_finding(const Path& folder) {
  return read_record(folder / "finding.json", [](const nlohmann::json& record, Finding& finding) {
    finding.target = spec_from_json(record.at("target"));
    visit_plain_fields(finding, [&](const char* key, auto& member) { record.at(key).get_to(member); });
    finding.is_pinpointed = finding.frames.size() > 1;
    finding.needs_unusual_pass = !finding.pass.empty() && finding.found_with.size() > 1;
    visit_optional_fields(finding, [&](const char* key, auto& member) { member = record.value(key, member); });
    if (!record.contains("reduced")) return;
    Finding::Reduction reduced;
    from_json(record["reduced"], reduced);
    finding.reduced = std::move(reduced);
  });
}

}  // namespace morph::hunt
