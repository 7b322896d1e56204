#include "reduce/reduce.h"

#include <unistd.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.h"
#include "cli/checks.h"
#include "cli/hunt_output.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/outside_test.h"
#include "cli/stand_ins.h"
#include "hunt/report/page.h"
#include "hunt/results/reproducer.h"
#include "hunt/text/text.h"
#include "hunt/triage/reduction.h"
#include "run/inputs/inputs_file.h"
#include "spirv/module_file.h"

namespace morph::cli {
namespace {

struct ReduceArguments {
  Path subject;
  bool json = false;
  // For findings.
  TargetArguments targets;
  // For a module.
  std::vector<std::string> test;
  std::optional<Path> output;
  std::optional<Path> inputs;
  bool keeps_defined = false;
  double timeout_seconds = 0;
  std::optional<uint32_t> max_tests;
  uint32_t repeat = 1;
  ValidatorSettings validator;
};

reduce::Case starting_case(const ReduceArguments& arguments, const Original& original) {
  const Module& module = original.state.module;
  if (!arguments.inputs) return {original.words, arguments.keeps_defined ? run::make_inputs(module) : run::Inputs()};
  const std::string text = read_file(*arguments.inputs, run::kMaxInputsFileBytes);
  return {original.words, run::parse_inputs(text, arguments.inputs->string(), module).inputs};
}

int reduce_module(const ReduceArguments& arguments) {
  if (!arguments.targets.targets.empty() || !arguments.targets.config.empty())
    fail("--target and --config are for a finding, not a module");
  if (!(arguments.timeout_seconds >= 0)) fail("--timeout must be a positive number of seconds");
  check_count("--repeat", arguments.repeat, UINT32_MAX);
  const Path output = arguments.output.value_or(Path(arguments.subject).replace_extension(".reduced.spv"));
  const Original original =
      make_original(arguments.subject.string(), read_module_file(arguments.subject, arguments.validator.target_env),
                    arguments.validator);
  check_spares_module(output, arguments.subject);
  check_writable(output);

  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const reduce::ReduceOptions options{
      .validator = original.validator,
      .running = arguments.keeps_defined || arguments.inputs ? reduce::Running::OnFixedInputs : reduce::Running::Never,
      .limits = {.max_tests = arguments.max_tests.value_or(UINT32_MAX),
                 .repeat = arguments.repeat,
                 .cancel = &catch_interrupts()},
      .on_progress = [&](const Words& best, const run::Inputs& /*inputs*/, uint32_t tests) {
        write_module_file(output, best);
        if (is_terminal) fmt::print(stderr, "{} lines after {} tests\033[K\r", reduce::line_count(best), tests);
      }};
  OutsideTest test(as_typed(arguments.test), arguments.timeout_seconds, options.limits.cancel);
  const reduce::ReduceResult result = reduce::reduce(
      starting_case(arguments, original), [&](const Words& module, const run::Inputs&) { return test.run(module); },
      options);
  if (!result.start_is_interesting && interrupt_status() != 0) fail("interrupted before the first test ended");
  if (!result.start_is_interesting) test.fail_on_start(arguments.subject.string());

  const uint32_t before = reduce::line_count(original.words);
  const uint32_t lines = reduce::line_count(result.best.module);
  const char* early = interrupt_status() != 0 ? "Interrupted. " : "Reached the limit on tests. ";
  fmt::print(stderr, "{}Reduced {} lines to {} in {} tests: {}\n", result.stopped_early ? early : "", before, lines,
             result.tests, output.string());
  if (test.timeouts() != 0)
    fmt::print(stderr, "{} tests ran out of time, and counted as not interesting.\n", test.timeouts());
  if (arguments.json) {
    print_json({{"module", output},
                {"lines_before", before},
                {"lines", lines},
                {"tests", result.tests},
                {"stopped_early", result.stopped_early}});
  }
  return interrupt_status();
}

// The results folder that it is, or that it is a finding of.
std::optional<Path> results_around(const Path& folder) {
  for (const Path& place : {folder, std::filesystem::canonical(folder).parent_path().parent_path()}) {
    if (std::filesystem::exists(place / hunt::kStoreName)) return place;
  }
  return std::nullopt;
}

std::optional<std::string> reduce_one_finding(hunt::StoredBug& bug, StandIns& targets) {
  try {
    return hunt::reduce_stored(*targets.target_for(bug), bug.finding, bug.folder, 0);
  } catch (const hunt::Cancelled&) {
    return "interrupted";
  }
}

int reduce_findings(const ReduceArguments& arguments) {
  if (!arguments.test.empty() || arguments.output || arguments.inputs || arguments.max_tests) {
    fail("{}: a finding is reduced in its folder, on its target; a test, -o, --inputs and --max-tests are for a module",
         arguments.subject.string());
  }
  hunt::Collection stored = hunt::read_collection(arguments.subject);
  print_damage(stored.damage);
  for (const hunt::StoredBug& bug : stored.bugs) {
    if (hunt::is_reproducer(bug.folder))
      fail("{}: it is a reproducer; reduce its module.spvasm with a test", bug.folder.string());
    if (bug.finding.is_own_bug())
      fail("{}: it is a bug in spirv-morph's steps, which a reduced module would not show", bug.folder.string());
  }
  // One that is named is reduced again. Of many, only those that are not done.
  std::erase_if(stored.bugs, [&](const hunt::StoredBug& bug) {
    return bug.folder != arguments.subject && bug.finding.reduced && !bug.finding.awaits_reduction;
  });
  const std::optional<Path> results = results_around(arguments.subject);
  std::optional<hunt::ResultsLock> lock;
  if (results) lock.emplace(*results);
  StandIns targets(stored.bugs, arguments.targets.read(), &catch_interrupts());

  nlohmann::json list = nlohmann::json::array();
  bool are_all_reduced = true;
  for (hunt::StoredBug& bug : stored.bugs) {
    if (!targets.covers(bug) || interrupt_status() != 0) continue;
    const std::optional<std::string> problem = reduce_one_finding(bug, targets);
    are_all_reduced &= !problem;
    list.push_back(hunt::finding_as_json(bug.finding));
    list.back().update(
        {{"name", bug.finding.name}, {"folder", bug.folder}, {"not_reduced_because", problem.value_or("")}});
    if (problem) fmt::print(stderr, "{}\n", hunt::printable(bug.finding.name + " is not reduced: " + *problem));
    if (!problem && !arguments.json) fmt::print("{}", finding_lines(bug.finding));
  }
  if (results) hunt::write_page(hunt::read_results(*results));
  if (arguments.json) print_json({{"format_version", hunt::kResultsFormatVersion}, {"findings", list}});
  return interrupt_status() != 0 ? interrupt_status() : are_all_reduced ? 0 : kNoAnswer;
}

int reduce_subject(const ReduceArguments& arguments) {
  std::error_code missing;
  if (std::filesystem::is_directory(arguments.subject, missing)) return reduce_findings(arguments);
  if (!std::filesystem::exists(arguments.subject, missing))
    fail("{}: no such file or folder", arguments.subject.string());
  if (arguments.test.empty()) fail("{}: a module needs a test, after --", arguments.subject.string());
  return reduce_module(arguments);
}

}  // namespace

Action reduce_command(Command& command) {
  auto arguments = std::make_shared<ReduceArguments>();
  command.option("subject", arguments->subject, "PATH", "A finding, a hunt's results, or a module",
                 Command::Need::Required);
  command.option("test", arguments->test, "WORD",
                 "For a module, after --: a command or one quoted shell line. It gets a candidate's path as its last "
                 "argument, and exits with 0 if that is interesting");
  arguments->targets.declare(command, "each finding's own, at the same path");
  command.option("-o,--output", arguments->output, "FILE",
                 "The smallest module so far. Default: NAME.reduced.spv beside the module");
  command.flag("--keep-defined", arguments->keeps_defined,
               "For a wrong result: tests only candidates that have a result in the interpreter, on made-up inputs");
  command.option("--inputs", arguments->inputs, "FILE", "The same, on these inputs");
  command.option("--timeout", arguments->timeout_seconds, "SECONDS",
                 "A test that takes longer is not interesting. Default: ten times the first test, and at least 10");
  command.option("--max-tests", arguments->max_tests, "N", "Stops after this many");
  command.option("--repeat", arguments->repeat, "N",
                 "For a flaky test: a candidate is interesting if any of N runs says so");
  command.flag("--json", arguments->json, "Prints the outcome as JSON");
  command.validator_options(arguments->validator);
  command.footer(
      "Examples:\n  spirv-morph reduce results/findings/NAME\n  spirv-morph reduce shader.spv -o small.spv -- "
      "./still-crashes.sh\n\n"
      "Exit status: 0 when done; 1 on an error; 3 if a finding no longer fails; 130 after Ctrl-C, which keeps the best "
      "result so far.");
  return [arguments] { return reduce_subject(*arguments); };
}

}  // namespace morph::cli
