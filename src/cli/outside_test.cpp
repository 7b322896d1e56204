#include "cli/outside_test.h"

#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "spirv/module_file.h"

namespace morph::cli {
namespace {

constexpr double kFirstTestSeconds = 600;
constexpr double kLeastTimeoutSeconds = 10;
constexpr double kTimeoutFactor = 10;

}  // namespace

OutsideTest::OutsideTest(std::vector<std::string> command, double timeout_seconds, const std::atomic<bool>* cancel,
                         std::string candidate_prefix)
    : command_(std::move(command)),
      timeout_seconds_(timeout_seconds),
      cancel_(cancel),
      candidate_prefix_(std::move(candidate_prefix)) {}

bool OutsideTest::run(const Words& module) {
  const uint32_t number = started_++;
  const Path candidate = candidate_prefix_.empty() ? scratch_.path() / fmt::format("candidate-{}.spv", number)
                                                   : Path(fmt::format("{}{:04}.spv", candidate_prefix_, number));
  write_module_file(candidate, module);
  const std::unique_ptr<const Path, void (*)(const Path*)> remover(&candidate,
                                                                   [](const Path* path) { unlink(path->c_str()); });
  std::vector<std::string> argv = command_;
  argv.push_back(candidate.string());
  const run::ProcessResult result = run::run_process(argv, {.wall_seconds = timeout(), .cancel = cancel_});
  if (number == 0) first_ = result;
  if (result.end == run::ProcessResult::End::WallLimit) ++timeouts_;
  return result.succeeded();
}

void OutsideTest::fail_on_start(std::string_view start) const {
  std::string said = first_.err.substr(0, first_.err.find_last_not_of("\r\n ") + 1);
  said = said.substr(said.rfind('\n') + 1).substr(0, 200);
  const bool cannot_run = first_.exit_status == 126 || first_.exit_status == 127;
  fail("{} ({}){}{}",
       cannot_run ? "the test cannot be run" : fmt::format("the test does not find {} interesting", start),
       first_.describe_end(), said.empty() ? "" : ": ", said);
}

double OutsideTest::timeout() const {
  if (timeout_seconds_ > 0) return timeout_seconds_;
  return started_ > 1 ? std::max(kLeastTimeoutSeconds, kTimeoutFactor * first_.wall_seconds) : kFirstTestSeconds;
}

std::vector<std::string> as_shell_line(const std::string& line) { return run::shell_command(line + " \"$@\""); }

std::vector<std::string> as_typed(const std::vector<std::string>& words) {
  std::error_code error;
  return words.size() == 1 && !std::filesystem::exists(words[0], error) ? as_shell_line(words[0]) : words;
}

}  // namespace morph::cli
