#include "run/process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/error.h"

namespace morph::run {
namespace {

using Clock = std::chrono::steady_clock;

// How often a command that is still running is held against its limits. Its end is seen at once.
constexpr std::chrono::milliseconds kLimitInterval(40);

std::vector<std::string> environment_with(const Environment& additions) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!additions.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : additions) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](const auto& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

struct Start {
  std::vector<char*> argv;
  std::vector<char*> environment;
  std::array<int, 3> streams;
  int lifeline;
  volatile int error = 0;
};

// Runs in the parent's memory, so it only makes system calls.
[[noreturn, gnu::noinline]] void become_command(Start& start) {
  setpgid(0, 0);
  // When the last writer of this pipe goes, however it goes, the kernel sends SIGKILL to the whole group.
  fcntl(start.lifeline, F_SETOWN, -getpid());
  fcntl(start.lifeline, F_SETSIG, SIGKILL);
  fcntl(start.lifeline, F_SETFL, O_ASYNC);
  fcntl(start.lifeline, F_SETFD, 0);
  for (size_t stream = 0; stream < start.streams.size(); ++stream) {
    dup2(start.streams[stream], static_cast<int>(stream));
  }
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execvpe(start.argv[0], start.argv.data(), start.environment.data());
  start.error = errno;
  _exit(127);
}

// Unlike fork, vfork costs the same however much memory we hold. posix_spawn cannot arm the lifeline.
[[gnu::noinline]] int start_command(Start& start) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int pid = vfork();
  if (pid == 0) become_command(start);
  if (pid < 0) start.error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return pid;
}

struct TreeUsage {
  double cpu_seconds = 0;
  uint64_t resident_bytes = 0;
};

// The fields are those of proc(5).
void add_tree_usage(int pid, TreeUsage& usage) {
  const Path folder = fmt::format("/proc/{}", pid);
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string field;
  for (int number = 3; number <= 24 && fields >> field; ++number) {
    if (number >= 14 && number <= 17) usage.cpu_seconds += std::stod(field) / static_cast<double>(sysconf(_SC_CLK_TCK));
    if (number == 24) usage.resident_bytes += std::stoull(field) * static_cast<uint64_t>(getpagesize());
  }
  std::error_code gone;
  for (std::filesystem::directory_iterator task(folder / "task", gone), end; task != end; task.increment(gone)) {
    std::ifstream children(task->path() / "children");
    for (int child = 0; children >> child;) add_tree_usage(child, usage);
  }
}

TreeUsage tree_usage(int pid) {
  TreeUsage usage;
  add_tree_usage(pid, usage);
  return usage;
}

void drop_middle(std::string& text, size_t limit) {
  if (text.size() > limit) text.erase(limit / 2, text.size() - limit);
}

// Takes as much as a pipe holds, without waiting.
void read_available(FileDescriptor& stream, std::string& text, size_t limit) {
  std::array<char, 65536> buffer;
  const ssize_t size = read(stream.get(), buffer.data(), buffer.size());
  if (size == 0) stream = FileDescriptor();
  if (size > 0) text.append(buffer.data(), static_cast<size_t>(size));
  if (text.size() / 2 > limit) drop_middle(text, limit);
}

ProcessResult::End limit_passed(const ProcessResult& so_far, const ProcessLimits& limits) {
  using End = ProcessResult::End;
  if (limits.cancel != nullptr && *limits.cancel) return End::Cancelled;
  if (limits.memory_bytes != 0 && so_far.peak_bytes > limits.memory_bytes) return End::MemoryLimit;
  if (limits.cpu_seconds != 0 && so_far.cpu_seconds > limits.cpu_seconds) return End::CpuLimit;
  if (limits.wall_seconds != 0 && so_far.wall_seconds > limits.wall_seconds) return End::WallLimit;
  return End::Exited;
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

Pipe open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", std::generic_category().message(errno));
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Process::Process(const std::vector<std::string>& argv, const Environment& environment)
    : Process(argv, environment, FileDescriptor(open("/dev/null", O_RDONLY | O_CLOEXEC))) {}

Process::Process(const std::vector<std::string>& argv, const Environment& environment, const FileDescriptor& input) {
  if (argv.empty()) fail("cannot run an empty command");
  Pipe out = open_pipe();
  Pipe err = open_pipe();
  Pipe lifeline = open_pipe();
  const std::vector<std::string> entries = environment_with(environment);
  Start start{
      c_strings(argv), c_strings(entries), {input.get(), out.write.get(), err.write.get()}, lifeline.read.get()};
  const int pid = start_command(start);
  if (start.error != 0) {
    if (pid > 0) waitpid(pid, nullptr, 0);
    fail("{}: cannot run: {}", argv[0], std::generic_category().message(start.error));
  }
  pid_ = pid;
  ended_ = FileDescriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  lifeline_ = std::move(lifeline.write);
  out_ = std::move(out.read);
  err_ = std::move(err.read);
  fcntl(out_.get(), F_SETFL, O_NONBLOCK);
  fcntl(err_.get(), F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  ProcessResult ignored;
  if (is_running()) reap(ignored);
}

bool Process::has_ended() const {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// The group is killed first: until the command is reaped, no other group can have its number.
void Process::reap(ProcessResult& result) {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  rusage usage{};
  while (wait4(pid_, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  result.take_end(status, usage);
}

ProcessResult Process::wait(const ProcessLimits& limits, const FileDescriptor& reply) {
  const double cpu_before = std::exchange(waited_before_, true) ? tree_usage(pid_).cpu_seconds : 0;
  const auto start = Clock::now();
  auto next_check = start + kLimitInterval;
  ProcessResult result;
  const auto read_streams = [&] {
    read_available(out_, result.out, limits.output_bytes);
    read_available(err_, result.err, limits.output_bytes);
  };
  bool replied = false;
  int awaited = reply.get();
  while (!replied && result.end == ProcessResult::End::Exited && !has_ended()) {
    std::array<pollfd, 4> watched = {
        {{awaited, POLLIN, 0}, {ended_.get(), POLLIN, 0}, {out_.get(), POLLIN, 0}, {err_.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), static_cast<int>(kLimitInterval.count()));
    read_streams();
    replied = watched[0].revents == POLLIN;
    if (watched[0].revents != 0) awaited = -1;
    const auto now = Clock::now();
    result.wall_seconds = std::chrono::duration<double>(now - start).count();
    if (replied || now < next_check || has_ended()) continue;
    next_check = now + kLimitInterval;
    const TreeUsage usage = tree_usage(pid_);
    result.cpu_seconds = std::max(result.cpu_seconds, usage.cpu_seconds - cpu_before);
    result.peak_bytes = std::max(result.peak_bytes, usage.resident_bytes);
    result.end = limit_passed(result, limits);
  }
  if (!replied) {
    result.cpu_seconds += cpu_before;
    reap(result);
    result.cpu_seconds -= cpu_before;
    read_streams();
  }
  drop_middle(result.out, limits.output_bytes);
  drop_middle(result.err, limits.output_bytes);
  return result;
}

void ProcessResult::take_end(int status, const rusage& usage) {
  const double seconds = static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  cpu_seconds = std::max(cpu_seconds, seconds);
  peak_bytes = std::max(peak_bytes, static_cast<uint64_t>(usage.ru_maxrss) * 1024);
  if (end != End::Exited) return;
  if (WIFSIGNALED(status)) {
    end = End::Signalled;
    signal = WTERMSIG(status);
  } else {
    exit_status = WEXITSTATUS(status);
  }
}

std::string ProcessResult::describe_end() const {
  switch (end) {
    case End::Exited:
      return fmt::format("exit status {}", exit_status);
    case End::Signalled:
      return signal_name(signal);
    case End::WallLimit:
      return "over the time limit";
    case End::CpuLimit:
      return "over the CPU time limit";
    case End::MemoryLimit:
      return "over the memory limit";
    case End::Cancelled:
      break;
  }
  return "cancelled";
}

ProcessResult run_process(const std::vector<std::string>& argv, const ProcessLimits& limits,
                          const Environment& environment) {
  return Process(argv, environment).wait(limits);
}

std::vector<std::string> shell_command(const std::string& script, const std::vector<std::string>& arguments) {
  std::vector<std::string> argv = {"/bin/sh", "-c", script, "sh"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return argv;
}

std::optional<Path> find_program(const std::string& name) {
  std::vector<Path> folders = {data_folder() / "tools", data_folder() / "targets/tools"};
  const char* path = std::getenv("PATH");
  std::istringstream entries(path != nullptr ? path : "");
  for (std::string folder; std::getline(entries, folder, ':');) folders.emplace_back(folder);
  for (const Path& folder : folders) {
    const Path program = folder / name;
    if (access(program.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(program)) return program;
  }
  return std::nullopt;
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

}  // namespace morph::run
