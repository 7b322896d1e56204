#include "cli/shrink_session.h"

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "base/error.h"
#include "cli/interrupt.h"
#include "run/process/process.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace morph::cli {
namespace {

constexpr double kFirstTestSeconds = 600;
constexpr double kLeastTimeoutSeconds = 10;
constexpr double kTimeoutFactor = 10;

class CommandTest {
 public:
  CommandTest(const Original& original, const ShrinkSession& session) : original_(original), session_(session) {}

  bool operator()(const Words& module) {
    const uint32_t number = started_++;
    if (session_.validate_candidates) {
      if (const auto error = variant_error(module, original_.validator)) {
        fail("a candidate is invalid, which is a bug in spirv-morph: {}", *error);
      }
    }
    const Path candidate = session_.candidate_prefix.empty()
                               ? scratch_.path() / fmt::format("candidate-{}.spv", number)
                               : Path(fmt::format("{}{:04}.spv", session_.candidate_prefix, number));
    write_module_file(candidate, module);
    const std::unique_ptr<const Path, void (*)(const Path*)> remover(&candidate,
                                                                     [](const Path* path) { unlink(path->c_str()); });
    std::vector<std::string> argv = session_.test;
    argv.push_back(candidate.string());
    const run::ProcessResult result =
        run::run_process(argv, {.wall_seconds = timeout(), .cancel = session_.options.cancel});
    if (number == 0) first_ = result;
    if (result.end == run::ProcessResult::End::WallLimit) ++timeouts_;
    return result.succeeded();
  }

  uint32_t timeouts() const { return timeouts_; }

  [[noreturn]] void fail_on_start() const {
    std::string said = first_->err.substr(0, first_->err.find_last_not_of("\r\n ") + 1);
    said = said.substr(said.rfind('\n') + 1).substr(0, 200);
    const bool cannot_run = first_->exit_status == 126 || first_->exit_status == 127;
    fail("{} ({}){}{}",
         cannot_run ? "the test cannot be run" : "the test does not find the whole log's variant interesting",
         first_->describe_end(), said.empty() ? "" : ": ", said);
  }

 private:
  double timeout() const {
    if (session_.timeout_seconds > 0) return session_.timeout_seconds;
    return first_ ? std::max(kLeastTimeoutSeconds, kTimeoutFactor * first_->wall_seconds) : kFirstTestSeconds;
  }

  const Original& original_;
  const ShrinkSession& session_;
  ScratchFolder scratch_;
  std::atomic<uint32_t> started_ = 0;
  std::atomic<uint32_t> timeouts_ = 0;
  // The first test runs alone.
  std::optional<run::ProcessResult> first_;
};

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

std::vector<std::string> as_shell_line(const std::string& line) { return run::shell_command(line + " \"$@\""); }

ShrinkResult run_shrink_session(const Original& original, const Log& log, ShrinkSession session) {
  session.options.cancel = &catch_interrupts();
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  session.options.on_progress = [&](const Variant& best, uint32_t tests) {
    write_files(variant_files(best, session.output));
    fmt::print(stderr, "{} steps after {} tests{}", best.log.transformation_size(), tests,
               is_terminal ? "\033[K\r" : "\n");
  };
  CommandTest test(original, session);
  ShrinkResult result = shrink(original, log, std::ref(test), session.options);
  if (!result.start_is_interesting && interrupt_status() != 0) fail("interrupted before the first test ended");
  if (!result.start_is_interesting) test.fail_on_start();
  if (const auto error = variant_error(result.best.words, original.validator)) {
    fail("{} is invalid, which is a bug in spirv-morph: {}", session.output.string(), *error);
  }
  print_closing_lines(result, session, test.timeouts());
  return result;
}

}  // namespace morph::cli
