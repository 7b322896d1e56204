#include "run/vulkan/worker.h"

#include <unistd.h>

#include <ctime>
#include <fstream>
#include <optional>

#include "base/error.h"
#include "run/process/crash_stack.h"
#include "run/vulkan/job.h"
#include "run/vulkan/messages.h"

namespace morph::run {
namespace {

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
  const auto seconds_so_far = [start] { return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC; };
  Objects objects(device,
                  [&] { send_message(STDIN_FILENO, Reply{.cpu_seconds = seconds_so_far(), .is_submission = true}); });
  Reply reply;
  try {
    Outcome outcome = run_job(objects, Module(request.module), request.inputs, request.task);
    reply = {outcome.status, "", std::move(outcome.outputs)};
  } catch (const DriverFailure& failure) {
    objects.abandon();
    reply = {failure.status(), failure.what()};
  } catch (const Error& error) {
    reply = {Status::Unsupported, error.what()};
  }
  reply.cpu_seconds = seconds_so_far();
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
    greeting.device = device.emplace(receive_message<Opening>(STDIN_FILENO).value_or(Opening()).device).info();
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
