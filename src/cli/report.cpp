#include <memory>
#include <optional>

#include "cli/hunt_output.h"
#include "hunt/report/page.h"

namespace morph::cli {
namespace {

struct ReportArguments {
  std::vector<Path> folders;
  std::optional<Path> merged;
  OutputArguments output;
};

int report(const ReportArguments& arguments) {
  const bool merges = arguments.merged || arguments.folders.size() > 1;
  const Path folder = merges ? arguments.merged.value_or("merged") : arguments.folders[0];
  arguments.output.check(folder);
  const hunt::Results results = merges ? hunt::merge_results(arguments.folders, folder) : hunt::read_results(folder);
  print_damage(results.damage);
  hunt::write_page(results);
  const int status = arguments.output.present(results);
  for (const auto& entry : results.tallies.targets) {
    const std::string reason = results.untested_because(entry.first);
    if (status == 0 && reason.find(hunt::kNotStarted) != std::string::npos)
      fail("{} was not tested: {}", entry.first, reason);
  }
  return status;
}

}  // namespace

Action report_command(Command& command) {
  auto arguments = std::make_shared<ReportArguments>();
  command.option("results", arguments->folders, "FOLDER", "The results of one or more hunts", Command::Need::Required);
  command.option("-o,--output", arguments->merged, "FOLDER",
                 "For the merged results. Default: 'merged', or for one hunt its own folder");
  arguments->output.declare(command);
  command.footer(
      "Example:\n  spirv-morph report shards/* -o merged\n\n"
      "Exit status: 0 no new findings; 1 bad input, or a target could not be started; 2 new findings.");
  return [arguments] { return report(*arguments); };
}

}  // namespace morph::cli
