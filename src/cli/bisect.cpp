#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/hunt_output.h"
#include "cli/output.h"
#include "cli/stand_ins.h"
#include "hunt/text/text.h"
#include "hunt/triage/recheck.h"

namespace morph::cli {
namespace {

struct BisectArguments {
  Path finding;
  std::vector<std::string> builds;
  std::vector<std::string> targets;
  bool json = false;
};

struct Build {
  std::string name;
  std::unique_ptr<StandIns> target;
  hunt::Recheck result;

  bool fails() const { return result.state == hunt::Recheck::State::StillFails; }
  bool passes() const { return result.passes(); }
  // Whether a pass is a fix depends on the builds around it.
  std::string state() const { return fails() ? "fails" : passes() ? "passes" : std::string(result.state_name()); }
};

// A bare path is a program, or a manifest, of the finding's sort.
hunt::TargetSpec target_for_build(const std::string& build, const hunt::TargetSpec& old) {
  const std::string sort = fmt::format("{}=", old.sort->name);
  const bool has_sort = build.starts_with(sort) ||
                        (old.is_driver() && (build.starts_with("vulkan=") || build.starts_with("vulkan-compile=")));
  return hunt::parse_target(has_sort ? build : sort + build, std::filesystem::current_path());
}

struct Answer {
  const Build* first_failing = nullptr;
  // The last before it that passes.
  const Build* last_good = nullptr;
  // After the last that fails.
  const Build* first_fixed = nullptr;
};

Answer answer_from(const std::vector<Build>& builds) {
  Answer answer;
  for (const Build& build : builds) {
    if (build.fails() && answer.first_failing == nullptr) answer.first_failing = &build;
    if (build.fails()) answer.first_fixed = nullptr;
    if (build.passes() && answer.first_failing == nullptr) answer.last_good = &build;
    if (build.passes() && answer.first_failing != nullptr && answer.first_fixed == nullptr) answer.first_fixed = &build;
  }
  return answer;
}

void print_bisection_as_json(const std::vector<Build>& builds, const Answer& answer) {
  nlohmann::json list = nlohmann::json::array();
  for (const Build& build : builds) {
    list.push_back(
        {{"build", build.name}, {"state", build.state()}, {"detail", build.passes() ? "" : build.result.detail}});
  }
  const auto name_of = [](const Build* build) {
    return build != nullptr ? nlohmann::json(build->name) : nlohmann::json();
  };
  print_json({{"format_version", hunt::kResultsFormatVersion},
              {"builds", list},
              {"first_failing", name_of(answer.first_failing)},
              {"first_fixed", name_of(answer.first_fixed)}});
}

void print_bisection(const std::vector<Build>& builds, const Answer& answer) {
  if (answer.first_failing == nullptr) return fmt::print("None of the builds fails in this way.\n");
  // A build with no verdict just before one of the answers could be the true answer.
  const auto doubt = [&](const Build* build) {
    const bool follows_unknown = build != builds.data() && !build[-1].fails() && !build[-1].passes();
    return follows_unknown ? ", or one just before it that gave no answer" : "";
  };
  fmt::print("First to fail: {}{}{}\n", hunt::printable(answer.first_failing->name), doubt(answer.first_failing),
             answer.last_good == nullptr ? " (no earlier one passes, so the bug may be older)" : "");
  if (answer.first_fixed == nullptr) return fmt::print("No later build is fixed.\n");
  fmt::print("First fixed: {}{}\n", hunt::printable(answer.first_fixed->name), doubt(answer.first_fixed));
}

int bisect_builds(const BisectArguments& arguments) {
  const hunt::StoredBug bug = hunt::read_stored_bug(arguments.finding);
  if (arguments.builds.empty() == arguments.targets.empty())
    fail("name the builds, oldest first, either as arguments or with --target");
  std::vector<Build> builds;
  for (const std::string& name : arguments.builds.empty() ? arguments.targets : arguments.builds) {
    builds.push_back(
        {name, std::make_unique<StandIns>(std::vector{bug}, std::vector{target_for_build(name, bug.finding.target)})});
  }
  // Every one is run: a bug comes and then goes, so a build that passes does not say on which side it lies.
  for (Build& build : builds) {
    build.result = hunt::recheck(bug, *build.target->target_for(bug));
    build.target.reset();
    if (arguments.json) continue;
    fmt::print("{:<11} {}\n", hunt::replaced(build.state(), "-", " "),
               hunt::printable(build.name + (build.passes() ? "" : ": " + build.result.detail)));
  }
  const Answer answer = answer_from(builds);
  (arguments.json ? print_bisection_as_json : print_bisection)(builds, answer);
  return answer.first_failing != nullptr ? 0 : kNoAnswer;
}

}  // namespace

Action bisect_command(Command& command) {
  auto arguments = std::make_shared<BisectArguments>();
  command.option("finding", arguments->finding, "FOLDER", "One finding or reproducer", Command::Need::Required);
  command.option("builds", arguments->builds, "BUILD",
                 "Oldest first: programs, drivers' manifests or command lines, of the sort of the finding's target");
  command.option("--target", arguments->targets, "TARGET", "The same, as 'hunt' takes it. Repeatable");
  command.flag("--json", arguments->json, "Prints the answer as JSON");
  command.footer(
      "Example:\n  spirv-morph bisect results/findings/NAME 2025.4/bin/spirv-opt 2026.2/bin/spirv-opt "
      "build/tools/spirv-opt\n\n"
      "Exit status: 0 a first failing build is named; 1 bad input; 3 no build fails.");
  return [arguments] { return bisect_builds(*arguments); };
}

}  // namespace morph::cli
