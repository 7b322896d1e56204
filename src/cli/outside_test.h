#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "run/process/process.h"
#include "spirv/words.h"

namespace morph::cli {

// A user's command that gets a module's path as its last argument, and exits with 0 if that is interesting.
class OutsideTest {
 public:
  // A timeout of 0 means ten times as long as the first test took, and at least ten seconds. With a prefix, candidates
  // are written to <prefix><number>.spv and not to a scratch folder.
  OutsideTest(std::vector<std::string> command, double timeout_seconds, const std::atomic<bool>* cancel,
              std::string candidate_prefix = "");

  // The first call runs alone, and later ones may come from several threads. Throws Error if it cannot be started.
  bool run(const Words& module);
  uint32_t timeouts() const { return timeouts_; }
  // Throws Error with what the first test did.
  [[noreturn]] void fail_on_start(std::string_view start) const;

 private:
  double timeout() const;

  std::vector<std::string> command_;
  double timeout_seconds_;
  const std::atomic<bool>* cancel_;
  std::string candidate_prefix_;
  ScratchFolder scratch_;
  std::atomic<uint32_t> started_ = 0;
  std::atomic<uint32_t> timeouts_ = 0;
  run::ProcessResult first_;
};

// Runs `line` in the shell, with any further arguments quoted after it.
std::vector<std::string> as_shell_line(const std::string& line);
// One word that names no file is a whole command line.
std::vector<std::string> as_typed(const std::vector<std::string>& words);

}  // namespace morph::cli
