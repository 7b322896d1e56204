#include "hunt/triage/recheck.h"

#include <algorithm>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.h"
#include "cli/hunt_output.h"
#include "cli/output.h"
#include "hunt/report/junit.h"
#include "hunt/results/reproducer.h"
#include "hunt/text/text.h"

namespace morph::cli {
namespace {

using hunt::Recheck;
using hunt::TargetSpec;

struct RecheckArguments {
  Path folder;
  TargetArguments targets;
  OutputArguments output;
};

struct PlacedFinding {
  hunt::Finding finding;
  Path folder;
};

std::vector<PlacedFinding> findings_in(const Path& folder) {
  if (std::filesystem::exists(folder / "finding.json")) return {{hunt::read_finding(folder), folder}};
  std::vector<PlacedFinding> placed;
  for (const Path& each : hunt::reproducers_in(folder)) placed.push_back({hunt::read_reproducer(each), each});
  if (!placed.empty()) return placed;
  const hunt::Results results = hunt::read_results(folder);
  for (const hunt::Finding& finding : results.findings) {
    if (finding.counts()) placed.push_back({finding, results.folder_of(finding)});
  }
  return placed;
}

// A given target stands in for the one of its name or, if it has none, for every one of its sort.
bool stands_in_for(const TargetSpec& given, const TargetSpec& old) {
  if (!given.name.empty()) return given.name == old.name;
  return given.type == old.type || (given.is_driver() && old.is_driver());
}

// By the findings' target names. A target that is given takes the place of the program, and the limits stay.
// A reproducer's target that is neither given nor installed maps to nothing.
std::map<std::string, std::optional<TargetSpec>> targets_for(const std::vector<PlacedFinding>& placed,
                                                             const std::vector<TargetSpec>& given) {
  std::map<std::string, std::optional<TargetSpec>> chosen;
  for (const PlacedFinding& each : placed) {
    std::vector<TargetSpec> spec = {each.finding.target};
    const auto stands_in = [&](const TargetSpec& other) { return stands_in_for(other, spec[0]); };
    const auto other = std::ranges::find_if(given, stands_in);
    if (chosen.contains(spec[0].name) || (other == given.end() && !given.empty())) continue;
    if (std::ranges::count_if(given, stands_in) > 1) {
      fail("several of the targets could stand in for {}; name them in a --config file", spec[0].name);
    }
    if (other != given.end()) {
      spec[0].location = other->location;
      spec[0].folder = other->folder;
      if (!other->environment.empty()) spec[0].environment = other->environment;
    } else if (hunt::is_reproducer(each.folder) && !hunt::find_installed(spec[0])) {
      chosen[spec[0].name] = std::nullopt;
      continue;
    }
    if (!each.finding.is_own_bug()) hunt::resolve_targets(spec);
    chosen[spec[0].name] = spec[0];
  }
  if (chosen.empty() && !placed.empty()) fail("none of the targets is of the same sort or name as a finding's");
  return chosen;
}

void print_rechecks_as_json(const std::vector<Recheck>& rechecks) {
  nlohmann::json list = nlohmann::json::array();
  for (const Recheck& each : rechecks) {
    list.push_back({{"name", each.finding.name},
                    {"target", each.finding.target.name},
                    {"verdict", hunt::verdict_name(each.finding.verdict)},
                    {"state", each.state_name()},
                    {"detail", each.detail}});
  }
  print_json({{"format_version", hunt::kResultsFormatVersion}, {"findings", list}});
}

int recheck_findings(const RecheckArguments& arguments) {
  arguments.output.check();
  const std::vector<PlacedFinding> placed = findings_in(arguments.folder);
  const auto targets = targets_for(placed, arguments.targets.read());
  const hunt::Workspace workspace;
  std::vector<Recheck> rechecks;
  for (const auto& [finding, folder] : placed) {
    const auto target = targets.find(finding.target.name);
    if (target == targets.end()) continue;
    const std::optional<TargetSpec>& spec = target->second;
    const Recheck& done =
        rechecks.emplace_back(spec ? hunt::recheck(finding, folder, *spec, workspace)
                                   : Recheck{finding, Recheck::State::NoVerdict,
                                             finding.target.name + " is not installed; name it with --target"});
    if (arguments.output.json) continue;
    fmt::print("{:<12} {}{}\n", hunt::replaced(std::string(done.state_name()), "-", " "), finding.name,
               done.detail.empty() ? "" : ": " + done.detail);
  }
  const auto fixed = static_cast<size_t>(std::ranges::count(rechecks, Recheck::State::Fixed, &Recheck::state));
  if (!arguments.output.junit.empty()) write_file(arguments.output.junit, hunt::junit_of(rechecks));
  if (arguments.output.json) {
    print_rechecks_as_json(rechecks);
  } else {
    fmt::print("Fixed: {} of {}.\n", fixed, hunt::counted(rechecks.size(), "finding"));
  }
  if (std::ranges::any_of(rechecks, &Recheck::fails)) return kFoundFault;
  return fixed == rechecks.size() ? 0 : kNoAnswer;
}

}  // namespace

Action recheck_command(Command& command) {
  auto arguments = std::make_shared<RecheckArguments>();
  command.option("results", arguments->folder, "FOLDER", "A hunt's results, one finding, or a folder of reproducers",
                 Command::Need::Required);
  arguments->targets.declare(command, "each finding's own, at the same path; for a reproducer, the installed one");
  arguments->output.declare(command);
  command.footer(
      "Example:\n  spirv-morph recheck results --target spirv-opt=build/tools/spirv-opt\n\n"
      "Exit status: 0 all are fixed; 1 bad input; 2 some still fail; 3 none fails, but some have no verdict.");
  return [arguments] { return recheck_findings(*arguments); };
}

}  // namespace morph::cli
