#include "cli/shrink_session.h"

#include <unistd.h>

#include "base/error.h"
#include "cli/interrupt.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace morph::cli {
namespace {

void print_closing_lines(const ShrinkResult& result, const ShrinkSession& session, uint32_t timeouts) {
  const int steps = result.best.log.transformation_size();
  const char* early = interrupt_status() != 0 ? "Interrupted. " : "Reached the limit on tests. ";
  fmt::print(stderr, "{}Shrank {} steps to {} in {} tests: {}\n", result.stopped_early ? early : "", result.start_steps,
             steps, result.tests, session.output.string());
  if (steps == 0) fmt::print(stderr, "No step is needed: the test finds the original interesting too.\n");
  if (timeouts != 0) fmt::print(stderr, "{} tests ran out of time, and counted as not interesting.\n", timeouts);
  if (result.flaky) {
    fmt::print(stderr, "Warning: the test is flaky: it gave both answers for the result. Try 'shrink --repeat {}'.\n",
               session.options.repeat * 3 + 2);
  }
}

}  // namespace

ShrinkResult run_shrink_session(const Original& original, const Log& log, ShrinkSession session) {
  session.options.cancel = &catch_interrupts();
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  session.options.on_progress = [&](const Variant& best, uint32_t tests) {
    write_files(variant_files(best, session.output));
    fmt::print(stderr, "{} steps after {} tests{}", best.log.transformation_size(), tests,
               is_terminal ? "\033[K\r" : "\n");
  };
  OutsideTest test(session.test, session.timeout_seconds, session.options.cancel, session.candidate_prefix);
  const auto is_interesting = [&](const Words& module) {
    const auto error = session.validate_candidates ? variant_error(module, original.validator) : std::nullopt;
    if (error) fail("a candidate is invalid, which is a bug in spirv-morph: {}", *error);
    return test.run(module);
  };
  ShrinkResult result = shrink(original, log, is_interesting, session.options);
  if (!result.start_is_interesting && interrupt_status() != 0) fail("interrupted before the first test ended");
  if (!result.start_is_interesting) test.fail_on_start("the whole log's variant");
  if (const auto error = variant_error(result.best.words, original.validator)) {
    fail("{} is invalid, which is a bug in spirv-morph: {}", session.output.string(), *error);
  }
  print_closing_lines(result, session, test.timeouts());
  return result;
}

}  // namespace morph::cli
