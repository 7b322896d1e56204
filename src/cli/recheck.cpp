#include "hunt/triage/recheck.h"

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/hunt_output.h"
#include "cli/output.h"
#include "cli/stand_ins.h"
#include "hunt/report/junit.h"
#include "hunt/text/text.h"

namespace morph::cli {
namespace {

using hunt::Recheck;

struct RecheckArguments {
  Path folder;
  TargetArguments targets;
  OutputArguments output;
};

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

// One damaged folder among many must not keep the others from their verdicts.
Recheck recheck_one(const hunt::StoredBug& bug, hunt::Target* target, bool is_alone) {
  const hunt::Finding& finding = bug.finding;
  if (target == nullptr)
    return {finding, Recheck::State::NoVerdict, finding.target.name + " is not installed; name it with --target"};
  try {
    return hunt::recheck(bug, *target);
  } catch (const Error& error) {
    if (is_alone) throw;
    return {finding, Recheck::State::NoVerdict, error.what()};
  }
}

int recheck_findings(const RecheckArguments& arguments) {
  arguments.output.check();
  const hunt::Collection stored = hunt::read_collection(arguments.folder);
  print_damage(stored.damage);
  StandIns targets(stored.bugs, arguments.targets.read());
  std::vector<Recheck> rechecks;
  for (const hunt::StoredBug& bug : stored.bugs) {
    if (!targets.covers(bug)) continue;
    const Recheck& done = rechecks.emplace_back(recheck_one(bug, targets.target_for(bug), stored.bugs.size() == 1));
    if (arguments.output.json) continue;
    fmt::print("{:<12} {}\n", hunt::replaced(std::string(done.state_name()), "-", " "),
               hunt::printable(bug.finding.name + (done.detail.empty() ? "" : ": " + done.detail)));
  }
  if (rechecks.size() < stored.bugs.size()) {
    fmt::print(stderr, "Left out: {} on other targets.\n",
               hunt::counted(stored.bugs.size() - rechecks.size(), "finding"));
  }
  const auto fixed = static_cast<size_t>(std::ranges::count(rechecks, Recheck::State::Fixed, &Recheck::state));
  if (!arguments.output.junit.empty()) write_file(arguments.output.junit, hunt::junit_of(rechecks));
  if (arguments.output.json) {
    print_rechecks_as_json(rechecks);
  } else {
    fmt::print("Fixed: {} of {}.\n", fixed, hunt::counted(rechecks.size(), "finding"));
  }
  if (std::ranges::any_of(rechecks, &Recheck::fails)) return kFoundFault;
  return std::ranges::all_of(rechecks, &Recheck::passes) && stored.damage.empty() ? 0 : kNoAnswer;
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
      "Exit status: 0 all pass; 1 bad input; 2 some still fail; 3 none fails, but some have no verdict.");
  return [arguments] { return recheck_findings(*arguments); };
}

}  // namespace morph::cli
