#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.h"
#include "cli/checks.h"
#include "cli/interrupt.h"
#include "cli/log_arguments.h"
#include "cli/output.h"
#include "cli/shrink_session.h"
#include "log/log_file.h"

namespace morph::cli {
namespace {

constexpr uint32_t kMostShrinkJobs = 256;

struct ShrinkArguments {
  LogArguments source;
  ShrinkSession session;
  std::optional<uint32_t> max_tests;
  bool json = false;
};

int shrink_log(ShrinkArguments& arguments) {
  ShrinkSession& session = arguments.session;
  check_count("--jobs", session.options.jobs, kMostShrinkJobs);
  if (session.options.repeat == 0) fail("--repeat must be at least 1");
  if (!(session.timeout_seconds >= 0)) fail("--timeout must be a positive number of seconds");
  const Log log = read_log(arguments.source.log);
  const Original original = arguments.source.read_original(log);
  check_output(session.output, arguments.source.module);
  check_keeps_log(session.output, arguments.source.log);
  session.test = as_typed(session.test);
  session.options.max_tests = arguments.max_tests.value_or(UINT32_MAX);

  const ShrinkResult result = run_shrink_session(original, log, session);
  if (arguments.json) {
    print_json({{"module", session.output},
                {"log", log_path_for(session.output)},
                {"steps_before", result.start_steps},
                {"steps", result.best.log.transformation_size()},
                {"tests", result.tests},
                {"stopped_early", result.stopped_early},
                {"flaky", result.flaky}});
  }
  return interrupt_status();
}

}  // namespace

Action shrink_command(Command& command) {
  auto arguments = std::make_shared<ShrinkArguments>();
  ShrinkSession& session = arguments->session;
  session.options.confirmations = 3;
  arguments->source.declare(command);
  command.option("test", session.test, "WORD",
                 "After --, a command or one quoted shell line. It gets a candidate's path as its last argument, and "
                 "exits with 0 if that is interesting",
                 Command::Need::Required);
  command.option("-o,--output", session.output, "FILE", "The best variant so far; its log goes beside it",
                 Command::Need::Required);
  command.option("--timeout", session.timeout_seconds, "SECONDS",
                 "A test that takes longer is not interesting. Default: ten times the first test, and at least 10");
  command.option("--max-tests", arguments->max_tests, "N", "Stops after this many");
  command.option("--jobs", session.options.jobs, "N", "Tests to run at once. The result does not depend on it");
  command.option("--repeat", session.options.repeat, "N",
                 "For a flaky test: a candidate is interesting if any of N runs says so");
  command.option("--confirmations", session.options.confirmations, "N",
                 "Tests the result N more times, to notice a flaky test");
  command.flag("--json", arguments->json, "Prints the outcome as JSON");
  command.footer(
      "Example:\n  spirv-morph shrink shader.spv variant.transformations -o small.spv -- ./still-crashes.sh\n\n"
      "Exit status: 0 when done, 1 on an error, 130 after Ctrl-C, which keeps the best result so far.");
  return [arguments] { return shrink_log(*arguments); };
}

}  // namespace morph::cli
