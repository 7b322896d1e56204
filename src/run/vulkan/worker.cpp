#include "run/vulkan/worker.h"

#include <execinfo.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <fstream>

#include "base/error.h"
#include "run/vulkan/job.h"
#include "run/vulkan/messages.h"
#include "run/vulkan/worker_death.h"

namespace morph::run {
namespace {

constexpr int kHandlerFrames = 2;
constexpr size_t kSignalStackBytes = 256 * 1024UL;

void print_stack_and_die(int signal) {
  std::array<void*, 32> frames{};
  const int count = backtrace(frames.data(), frames.size());
  if (write(STDERR_FILENO, kStackMarker.data(), kStackMarker.size()) > 0 && count > kHandlerFrames) {
    backtrace_symbols_fd(frames.data() + kHandlerFrames, count - kHandlerFrames, STDERR_FILENO);
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

// The handler has a stack of its own, for compilers that recurse without end.
void print_stack_on_crash(std::span<char> handler_stack) {
  // The first call loads the unwinder, which is not safe once the heap is damaged.
  void* frame = nullptr;
  backtrace(&frame, 1);
  const stack_t stack{handler_stack.data(), 0, handler_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = print_stack_and_die;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP}) sigaction(signal, &action, nullptr);
}

// Since the last call.
uint64_t take_peak_bytes() {
  std::ifstream status("/proc/self/status");
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  std::ofstream("/proc/self/clear_refs") << 5;
  return kibibytes * 1024;
}

Reply answer_request(const Device& device, const Request& request) {
  const std::clock_t start = std::clock();
  Reply reply;
  try {
    reply.outcome = run_job(device, Module(request.module), request.inputs, request.task);
  } catch (const DriverFailure& failure) {
    reply.outcome = {failure.status(), failure.what()};
  } catch (const Error& error) {
    reply.outcome = {Status::Unsupported, error.what()};
  }
  reply.cpu_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  reply.peak_bytes = take_peak_bytes();
  return reply;
}

}  // namespace

void serve_vulkan_jobs() {
  // What layers print must reach the runner with the job that caused it.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::vector<char> handler_stack(kSignalStackBytes);
  print_stack_on_crash(handler_stack);
  std::optional<Device> device;
  Greeting greeting;
  try {
    greeting.device = device.emplace().info();
  } catch (const Error& error) {
    greeting.error = error.what();
  }
  send_message(STDIN_FILENO, greeting);
  while (const auto request = receive_message<Request>(STDIN_FILENO)) {
    if (device) send_message(STDIN_FILENO, answer_request(*device, *request));
  }
  // Shutting a driver down takes time and tests no compiler.
  _exit(0);
}

}  // namespace morph::run
