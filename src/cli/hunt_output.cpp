#include "cli/hunt_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/output.h"
#include "hunt/report/junit.h"
#include "hunt/report/page.h"
#include "hunt/targets/sort.h"
#include "hunt/text/text.h"

namespace morph::cli {
namespace {

constexpr size_t kLongestDetailShown = 150;
constexpr size_t kSetAsideShown = 3;
constexpr size_t kReasonsShown = 3;

std::string clipped(const std::string& text) {
  return hunt::printable(text.size() > kLongestDetailShown ? text.substr(0, kLongestDetailShown) + "..." : text);
}

nlohmann::json results_as_json(const hunt::Results& results) {
  const hunt::Tallies& tallies = results.tallies;
  nlohmann::json value = {{"format_version", hunt::kResultsFormatVersion},
                          {"report", results.folder / hunt::kPageName},
                          {"seed", tallies.seed ? nlohmann::json(*tallies.seed) : nlohmann::json()},
                          {"seconds", tallies.seconds},
                          {"variants", tallies.variants()},
                          {"steps_by_kind", tallies.steps_by_kind},
                          {"seconds_by_activity", tallies.seconds_by_activity},
                          {"damage", results.damage}};
  for (const char* list : {"targets", "findings", "unshrunk", "own_bugs", "known", "fixed"})
    value[list] = nlohmann::json::array();
  for (const auto& [name, tally] : tallies.targets) {
    nlohmann::json compared = nlohmann::json::object();
    for (const auto& [shader, share] : tally.compared) {
      compared[shader] = {{"input_sets", share.input_sets},
                          {"exact_bytes", share.exact_bytes},
                          {"bounded_bytes", share.bounded_bytes},
                          {"skipped_bytes", share.skipped_bytes},
                          {"skipped_because", share.skipped_because}};
    }
    value["targets"].push_back({{"name", name},
                                {"target", tally.target},
                                {"version", tally.version},
                                {"compared", compared},
                                {"variants", tally.variants},
                                {"no_verdict", tally.no_verdict},
                                {"set_aside", tally.set_aside}});
  }
  for (const auto& [name, bug] : tallies.known) {
    value[bug.is_fixed() ? "fixed" : "known"].push_back({{"name", name},
                                                         {"target", bug.target},
                                                         {"title", bug.title},
                                                         {"state", bug.state},
                                                         {"times_seen", results.times_seen_known(name)}});
  }
  for (const hunt::Finding& finding : results.findings) {
    nlohmann::json record = hunt::finding_as_json(finding);
    record.update(
        {{"name", finding.name}, {"folder", results.folder_of(finding)}, {"times_seen", results.times_seen(finding)}});
    value[finding.is_own_bug() ? "own_bugs" : finding.shrunk ? "findings" : "unshrunk"].push_back(record);
  }
  return value;
}

void print_findings_of(const hunt::Results& results, const std::string& target) {
  for (const hunt::Finding& finding : results.findings) {
    if (finding.target.name == target) fmt::print("  {}", finding_lines(finding));
  }
}

void print_known_bugs_of(const hunt::Results& results, const std::string& target) {
  for (const auto& [name, bug] : results.tallies.known) {
    const uint64_t seen = results.times_seen_known(name);
    if (bug.target != target) continue;
    if (bug.is_fixed()) fmt::print("  Now fixed: {}\n", clipped(name + ": " + bug.title));
    if (seen != 0) fmt::print("  Known, seen {}: {}\n", hunt::counted(seen, "time"), clipped(name + ": " + bug.title));
  }
}

void print_reasons_for_no_verdict(const hunt::TargetTally& tally) {
  if (tally.no_verdict.empty()) return;
  std::vector<std::pair<std::string, uint64_t>> reasons(tally.no_verdict.begin(), tally.no_verdict.end());
  std::ranges::stable_sort(reasons, std::greater(), &std::pair<std::string, uint64_t>::second);
  fmt::print("  No verdict for {}:\n", hunt::counted(tally.without_verdict(), "variant"));
  for (size_t at = 0; at < std::min(reasons.size(), kReasonsShown); ++at) {
    fmt::print("  {:>6} {}\n", hunt::with_commas(reasons[at].second), clipped(reasons[at].first));
  }
  if (reasons.size() > kReasonsShown) fmt::print("         The report lists the other reasons.\n");
}

void print_target_summary(const hunt::Results& results, const std::string& name, const hunt::TargetTally& tally) {
  fmt::print("{}: {}{}\n", clipped(name), hunt::counted(tally.variants, "variant"),
             results.untested_because(name).empty() ? "" : "; it was NOT TESTED");
  print_findings_of(results, name);
  print_known_bugs_of(results, name);
  print_reasons_for_no_verdict(tally);
  size_t shown = 0;
  for (const auto& [shader, reason] : tally.set_aside) {
    if (shown++ < kSetAsideShown) fmt::print("  Set aside {}: {}\n", hunt::printable(shader), clipped(reason));
  }
  if (shown > kSetAsideShown) fmt::print("  Set aside {} more, which the report lists.\n", shown - kSetAsideShown);
}

void print_summary(const hunt::Results& results) {
  for (const auto& [name, tally] : results.tallies.targets) print_target_summary(results, name, tally);
  if (std::ranges::any_of(results.findings, &hunt::Finding::is_own_bug)) {
    fmt::print("Bugs in spirv-morph itself, for which no target is to blame:\n");
    print_findings_of(results, hunt::self_target().name);
  }
  const auto& known = results.tallies.known;
  const auto fixed = std::ranges::count_if(known, [](const auto& bug) { return bug.second.is_fixed(); });
  fmt::print("{}{} in {} and {}. The report is {}\n",
             hunt::counted(results.bug_count(), known.empty() ? "finding" : "new finding"),
             known.empty() ? "" : fmt::format(", {} known and {} now fixed,", std::ssize(known) - fixed, fixed),
             hunt::counted(results.tallies.variants(), "variant"), hunt::duration_text(results.tallies.seconds),
             (results.folder / hunt::kPageName).string());
}

}  // namespace

void OutputArguments::declare(Command& command) {
  command.flag("--json", json, "Prints the summary as JSON");
  command.option("--junit", junit, "FILE", "Writes the summary as JUnit XML");
}

void OutputArguments::check(const Path& folder) const {
  const bool is_in_folder =
      !folder.empty() && (folder / junit.filename()).lexically_normal() == junit.lexically_normal();
  if (!junit.empty() && !is_in_folder) check_writable(junit);
}

int OutputArguments::present(const hunt::Results& results) const {
  if (!junit.empty()) write_file(junit, hunt::junit_of(results));
  if (json) {
    print_json(results_as_json(results));
  } else {
    print_summary(results);
  }
  return results.bug_count() != 0 ? kFoundFault : 0;
}

void TargetArguments::declare(Command& command, const std::string& when_absent) {
  command.option("--target", targets, "TARGET",
                 hunt::target_usage() + ". A line has {in} and perhaps {out}. Repeatable. Default: " + when_absent);
  command.option("--config", config, "FILE", "Targets with their names, environments and limits, as JSON");
  command.option("--launcher", launcher, "WORDS",
                 "Goes before each compiler's command, and before each driver's worker");
  command.option("--device", device, "DEVICE",
                 "A driver's device, by its number from 0 or a part of its name; or a shim's chip");
  command.option("--version-command", version_command, "LINE", "Prints the version of each target that --target names");
}

std::vector<hunt::TargetSpec> TargetArguments::read(hunt::TargetSpec defaults) const {
  if (targets.empty() && config.empty() && !(launcher.empty() && device.empty() && version_command.empty())) {
    fail("--launcher, --device and --version-command are for the targets that --target or --config names");
  }
  defaults.launcher = hunt::parse_launcher(launcher);
  if (!defaults.launcher.empty() && defaults.launcher[0].find('/') != std::string::npos) {
    defaults.launcher[0] = std::filesystem::absolute(defaults.launcher[0]).lexically_normal();
  }
  defaults.device = device;
  std::vector<hunt::TargetSpec> specs;
  if (!config.empty()) specs = hunt::read_config(config, defaults);
  defaults.version_command = version_command;
  for (const std::string& text : targets)
    specs.push_back(hunt::parse_target(text, std::filesystem::current_path(), defaults));
  return specs;
}

void print_damage(std::span<const std::string> damage) {
  for (const std::string& line : damage) fmt::print(stderr, "Warning: {}\n", hunt::printable(line));
}

std::string finding_lines(const hunt::Finding& finding) {
  std::string notes = finding.size_text();
  if (!finding.known_as.empty()) notes += "; known as " + finding.known_as;
  if (!finding.listed_as.empty()) notes += "; matches the listed bug " + finding.listed_as;
  return hunt::printable(
      fmt::format("{}: {} ({})\n      {}\n", finding.name, finding.title(), notes, clipped(finding.shortest_detail())));
}

}  // namespace morph::cli
