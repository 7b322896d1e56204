#include <memory>

#include "base/error.h"
#include "cli/hunt_output.h"
#include "hunt/results/collection.h"
#include "hunt/results/grouping.h"
#include "hunt/results/reproducer.h"
#include "hunt/text/text.h"

namespace morph::cli {
namespace {

struct KeepArguments {
  std::vector<Path> findings;
  Path folder = "known-bugs";
  std::string name;
};

void keep_one(const hunt::StoredBug& bug, const Path& destination) {
  const ScratchFolder staging(destination.parent_path());
  const Path staged = staging.path() / "new";
  std::filesystem::create_directory(staged);
  hunt::write_reproducer(staged, bug.finding, bug.folder);
  std::filesystem::rename(staged, destination);
}

int keep_findings(const KeepArguments& arguments) {
  std::vector<hunt::StoredBug> bugs;
  for (const Path& path : arguments.findings) {
    const hunt::Collection stored = hunt::read_collection(path);
    print_damage(stored.damage);
    for (const hunt::StoredBug& bug : stored.bugs) {
      if (hunt::is_reproducer(bug.folder)) fail("{}: it is a reproducer already", bug.folder.string());
      if (bug.finding.is_own_bug()) fail("{}: it is a bug in spirv-morph, not in a target", bug.folder.string());
      if (bug.finding.counts()) bugs.push_back(bug);
    }
  }
  if (!arguments.name.empty()) hunt::require_safe_name(arguments.name);
  if (!arguments.name.empty() && bugs.size() != 1) fail("--name is for one finding, not {}", bugs.size());
  std::error_code error;
  std::filesystem::create_directories(arguments.folder, error);
  if (error) fail("{}: cannot make the folder: {}", arguments.folder.string(), error.message());

  for (const hunt::StoredBug& bug : bugs) {
    const bool is_named = !arguments.name.empty();
    const auto is_taken = [&](const std::string& name) { return std::filesystem::exists(arguments.folder / name); };
    if (is_named && is_taken(arguments.name))
      fail("{}: it is there already", (arguments.folder / arguments.name).string());
    // Two bugs can have one name, and a reproducer may have been edited, so none is ever replaced.
    const Path destination =
        arguments.folder / (is_named ? arguments.name : hunt::unused_name(bug.finding.name, is_taken));
    keep_one(bug, destination);
    fmt::print("{}\n", hunt::printable(destination.string()));
  }
  return 0;
}

}  // namespace

Action keep_command(Command& command) {
  auto arguments = std::make_shared<KeepArguments>();
  command.option("findings", arguments->findings, "FOLDER", "Findings, or a hunt's results for all its new ones",
                 Command::Need::Required);
  command.option("-o,--output", arguments->folder, "FOLDER",
                 "The folder of reproducers to add to. Default: known-bugs");
  command.option("--name", arguments->name, "NAME", "For the reproducer's own folder. Default: the finding's name");
  command.footer(
      "Example:\n  spirv-morph keep results/findings/NAME -o known-bugs --name unroll-without-preheader\n"
      "  spirv-morph hunt --known known-bugs\n\nExit status: 0 when done, 1 on an error.");
  return [arguments] { return keep_findings(*arguments); };
}

}  // namespace morph::cli
