#pragma once

#include <sys/resource.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/files.h"
#include "base/limits.h"

// Outside commands. Each runs in a process group of its own, which ends with it and never outlives this program, even
// after SIGKILL. Several threads may run commands at once.
namespace morph::run {

using Environment = std::map<std::string, std::string>;

// Zero is no limit. Time and memory are summed over the command and its descendants. They are measured, not capped
// with rlimits: a cap would make running out look like a crash, and would stop any program built with a sanitiser.
struct ProcessLimits {
  double wall_seconds = 0;
  double cpu_seconds = 0;
  // Resident memory.
  uint64_t memory_bytes = 0;
  // Of each stream. Longer output loses its middle.
  size_t output_bytes = kMebibyte;
  // Stops the command soon after it is set.
  const std::atomic<bool>* cancel = nullptr;
};

struct ProcessResult {
  enum class End : uint8_t { Exited, Signalled, WallLimit, CpuLimit, MemoryLimit, Cancelled };

  End end = End::Exited;
  int exit_status = 0;
  int signal = 0;
  std::string out;
  std::string err;
  double cpu_seconds = 0;
  double wall_seconds = 0;
  // Linux starts a child's count at its parent's, so this is never below this program's own peak.
  uint64_t peak_bytes = 0;

  bool succeeded() const { return end == End::Exited && exit_status == 0; }
  // From what wait4 gives. A limit that was passed stays the reason.
  void take_end(int status, const rusage& usage);
  // Such as "exit status 3", "SIGSEGV" or "over the CPU time limit".
  std::string describe_end() const;
};

// Looks for argv[0] on PATH unless it has a slash. `environment` is added to ours. Standard input is empty. Throws
// Error if the command cannot be started.
ProcessResult run_process(const std::vector<std::string>& argv, const ProcessLimits& limits = {},
                          const Environment& environment = {});

// The argv that has a shell run `script`, with `arguments` as $1, $2 and so on.
std::vector<std::string> shell_command(const std::string& script, const std::vector<std::string>& arguments = {});

// Looks among the tools that were installed with this program, then on PATH.
std::optional<Path> find_program(const std::string& name);

// Such as "SIGSEGV".
std::string signal_name(int signal);

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return number_; }

 private:
  int number_;
};

struct Pipe {
  FileDescriptor read;
  FileDescriptor write;
};

Pipe open_pipe();

// A running command, for one that serves many requests. It is killed at the end of the scope.
class Process {
 public:
  // `input` becomes its standard input.
  Process(const std::vector<std::string>& argv, const Environment& environment, const FileDescriptor& input);
  // With empty input.
  Process(const std::vector<std::string>& argv, const Environment& environment);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Waits until the command ends or passes a limit, or until `reply` has data. Limits, times and output count from
  // this call. While is_running(), only the result's output and wall time mean anything.
  ProcessResult wait(const ProcessLimits& limits, const FileDescriptor& reply = FileDescriptor());
  bool is_running() const { return pid_ != 0; }

 private:
  bool has_ended() const;
  void reap(ProcessResult& result);

  int pid_ = 0;
  bool waited_before_ = false;
  FileDescriptor ended_;
  FileDescriptor lifeline_;
  FileDescriptor out_;
  FileDescriptor err_;
};

}  // namespace morph::run
