#include "engine/replay.h"

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "cli/log_arguments.h"
#include "cli/output.h"
#include "log/log_file.h"

namespace morph::cli {
namespace {

struct ReplayArguments {
  LogArguments source;
  Path output;
  std::optional<uint32_t> steps;
  bool validate_each_step = false;
  bool json = false;
};

int replay_log(const ReplayArguments& arguments) {
  const Log log = read_log(arguments.source.log);
  const Original original = arguments.source.read_original(log);
  check_output(arguments.output, arguments.source.module);
  const Replay result = replay(original, log, {arguments.steps.value_or(UINT32_MAX), arguments.validate_each_step});
  if (result.variant.log.transformation_size() != log.transformation_size()) {
    check_keeps_log(arguments.output, arguments.source.log);
  }
  write_variant(original, result.variant, arguments.output);
  if (arguments.json) {
    print_json({{"module", arguments.output},
                {"applied", result.variant.log.transformation_size()},
                {"skipped", notes_as_json(result.skipped)},
                {"warnings", notes_as_json(result.warnings)}});
  } else {
    print_replay_notes(result);
  }
  return 0;
}

}  // namespace

Action replay_command(Command& command) {
  auto arguments = std::make_shared<ReplayArguments>();
  arguments->source.declare(command);
  command.option("-o,--output", arguments->output, "FILE", "The variant; the steps that applied go beside it",
                 Command::Need::Required);
  command.option("--steps", arguments->steps, "N", "Applies only the first N steps");
  command.flag("--validate-each-step", arguments->validate_each_step, "Names the step that makes a module invalid");
  command.flag("--json", arguments->json, "Prints the skipped steps and the warnings as JSON");
  command.footer("Example:\n  spirv-morph replay shader.spv variant.transformations -o again.spv");
  return [arguments] { return replay_log(*arguments); };
}

}  // namespace morph::cli
