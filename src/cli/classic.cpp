// spirv-fuzz's command line, which applies when there is no subcommand.

#include <fmt/ranges.h>

#include <memory>
#include <optional>
#include <random>

#include "base/error.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/shrink_session.h"
#include "engine/donor_files.h"
#include "engine/generate.h"
#include "engine/render_red.h"
#include "log/log_file.h"
#include "spirv/module_file.h"

namespace morph::cli {
namespace {

struct ClassicArguments {
  Path input;
  Path output;
  ValidatorSettings validator;

  std::optional<Path> donors;
  std::optional<uint64_t> seed;
  GenerateOptions generate;
  std::string strategy = "looped";
  std::string target = "spir-v";
  bool validate_generated_steps = false;

  std::optional<Path> replay;
  int32_t replay_range = 0;
  bool validate_replayed_steps = false;

  std::optional<Path> shrink;
  std::vector<std::string> test;
  uint32_t shrinker_step_limit = 250;
  std::string candidate_prefix;

  bool force_render_red = false;
};

void fuzz_classically(ClassicArguments& arguments) {
  const Original original = read_original(arguments.input, arguments.validator);
  const Donors donors = arguments.donors ? read_donors(*arguments.donors, arguments.validator) : bundled_donors();
  GenerateOptions& options = arguments.generate;
  options.seed = arguments.seed ? *arguments.seed : std::random_device()();
  options.donors = &donors;
  options.follow_ups = arguments.strategy != "simple";
  options.mix_signedness = arguments.target != "wgsl";
  const Variant variant = generate(original, options);
  if (arguments.validate_generated_steps) replay(original, variant.log, {.validate_each_step = true});
  write_variant(original, variant, arguments.output);
}

std::pair<Original, Log> read_original_and_log(const ClassicArguments& arguments, const Path& log_path) {
  // spirv-fuzz writes a log without steps as an empty file.
  std::error_code error;
  Log log = std::filesystem::file_size(log_path, error) == 0 ? Log() : read_log(log_path);
  Original original = read_original_for(log, arguments.input, arguments.validator, OtherModule::Accept);
  if (!log.provenance().input_hash().empty() && log.provenance().input_hash() != original.hash()) {
    fmt::print(stderr, "Warning: {} was made for another module.\n", log_path.string());
  }
  return {std::move(original), std::move(log)};
}

void replay_classically(const ClassicArguments& arguments, const Path& log_path) {
  const auto [original, log] = read_original_and_log(arguments, log_path);
  const int64_t range = arguments.replay_range;
  const int64_t steps = range > 0 ? range : std::max<int64_t>(0, log.transformation_size() + range);
  const Replay result = replay(original, log, {static_cast<uint32_t>(steps), arguments.validate_replayed_steps});
  write_variant(original, result.variant, arguments.output);
  print_replay_notes(result);
}

int shrink_classically(const ClassicArguments& arguments, const Path& log_path) {
  if (arguments.test.empty()) fail("--shrink needs a test command after the flags");
  const auto [original, log] = read_original_and_log(arguments, log_path);
  // One job, since scripts written for spirv-fuzz may share files.
  run_shrink_session(original, log,
                     {.test = as_shell_line(fmt::format("{}", fmt::join(arguments.test, " "))),
                      .output = arguments.output,
                      .candidate_prefix = arguments.candidate_prefix,
                      .options = {.max_tests = arguments.shrinker_step_limit},
                      .validate_candidates = arguments.validate_replayed_steps});
  return interrupt_status();
}

void render_red_classically(const ClassicArguments& arguments) {
  const Original original = read_original(arguments.input, arguments.validator);
  const Words words = force_render_red(original);
  if (const auto error = validation_error(words, original.validator)) {
    fail("the red form of {} is invalid, which is a bug in spirv-morph: {}", original.name, *error);
  }
  write_module_file(arguments.output, words);
}

int run_classically(ClassicArguments& arguments) {
  if (arguments.strategy != "looped" && arguments.strategy != "random" && arguments.strategy != "simple") {
    fail("--repeated-pass-strategy is looped, random or simple, not '{}'", arguments.strategy);
  }
  if (arguments.target != "spir-v" && arguments.target != "wgsl") {
    fail("--fuzzing-target is spir-v or wgsl, not '{}'", arguments.target);
  }
  if ((arguments.replay && arguments.shrink) ||
      (arguments.force_render_red && (arguments.replay || arguments.shrink))) {
    fail("give only one of --replay, --shrink and --force-render-red");
  }
  if (!arguments.shrink && !arguments.test.empty())
    fail("unexpected argument '{}': only --shrink takes a test", arguments.test[0]);
  if (!arguments.replay && arguments.replay_range != 0) fail("--replay-range goes with --replay");
  check_output(arguments.output, arguments.input);
  if (arguments.shrink) return shrink_classically(arguments, *arguments.shrink);
  if (arguments.force_render_red) {
    render_red_classically(arguments);
  } else if (arguments.replay) {
    replay_classically(arguments, *arguments.replay);
  } else {
    fuzz_classically(arguments);
  }
  return 0;
}

}  // namespace

Action classic_command(Command& command) {
  auto arguments = std::make_shared<ClassicArguments>();
  command.option("module", arguments->input, "FILE", "The original", Command::Need::Required);
  command.option("-o", arguments->output, "FILE", "The variant; its logs go beside it", Command::Need::Required);
  command.option("--donors", arguments->donors, "FILE", "Donor modules, one path a line. Default: the bundled shaders");
  command.option("--seed", arguments->seed, "N", "Default: a random one, which is logged");
  command.flag("--enable-all-passes", arguments->generate.all_proposers, "Proposes every kind, not a random subset");
  command.option("--repeated-pass-strategy", arguments->strategy, "looped|random|simple",
                 "'simple' favours no follow-ups");
  command.option("--fuzzing-target", arguments->target, "spir-v|wgsl",
                 "'wgsl' never mixes signed and unsigned operands");
  command.flag("--fuzzer-pass-validation", arguments->validate_generated_steps, "Validates after each generated step");
  command.flag("--classic", arguments->generate.classic, "Keeps to the 88 kinds that spirv-fuzz can replay");
  command.flag("--inexact-floats", arguments->generate.inexact_floats,
               "Also takes steps that can change a float's bits");
  command.option("--replay", arguments->replay, "LOG", "Replays a log");
  command.option("--replay-range", arguments->replay_range, "N", "The first N steps, or all but the last -N");
  command.flag("--replay-validation", arguments->validate_replayed_steps, "Validates after each replayed step");
  command.option("--shrink", arguments->shrink, "LOG", "Shrinks a log, as long as the test exits with 0");
  command.option("test", arguments->test, "WORD",
                 "The words are joined and run by the shell, with a candidate's path last");
  command.option("--shrinker-step-limit", arguments->shrinker_step_limit, "N", "Stops after this many tests");
  command.option("--shrinker-temp-file-prefix", arguments->candidate_prefix, "PREFIX", "Where candidates are written");
  command.flag("--force-render-red", arguments->force_render_red,
               "Makes a fragment shader write red, whatever its body does");
  command.validator_options(arguments->validator);
  return [arguments] { return run_classically(*arguments); };
}

}  // namespace morph::cli
