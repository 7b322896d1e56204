#include "run/vulkan/runner.h"

#include <sys/socket.h>

#include <array>
#include <chrono>
#include <thread>

#include "base/error.h"
#include "run/interface/interface.h"
#include "run/vulkan/messages.h"
#include "run/vulkan/worker_death.h"

namespace morph::run {
namespace {

constexpr double kWorkerStartSeconds = 120;
// A worker that has grown past this is replaced, so that leaks cannot add up to a false alarm.
constexpr uint64_t kWorkerRetirementBytes = 512 * kMebibyte;
// The pause doubles after each, so that together they last 25 seconds.
constexpr int kWorkerRestarts = 9;
constexpr std::chrono::milliseconds kFirstRestartPause(50);
// A software device that uses less of a core than this is stuck, however busy the machine is.
constexpr double kIdleShare = 0.02;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Never 0, which is no limit, unless the limit is.
double left_of(double limit, double used) { return limit == 0 ? 0 : std::max(limit - used, limit / 100); }

Environment worker_environment(const Driver& driver) {
  Environment environment = driver.environment;
  // A cache would hide the compiler, and overlays are not under test. Jobs run side by side, so each has one thread.
  const Environment defaults = {{"MESA_SHADER_CACHE_DISABLE", "true"},
                                {"__GL_SHADER_DISK_CACHE", "0"},
                                {"VK_LOADER_LAYERS_DISABLE", "~implicit~"},
                                {"VK_LOADER_DEBUG", "error"},
                                {"LP_NUM_THREADS", "1"}};
  for (const auto& [name, value] : defaults) {
    if (std::getenv(name.c_str()) == nullptr) environment.emplace(name, value);
  }
  if (!driver.manifest.empty()) {
    environment["VK_ICD_FILENAMES"] = environment["VK_DRIVER_FILES"] = std::filesystem::absolute(driver.manifest);
  }
  return environment;
}

}  // namespace

// Devices tile a workgroup that has rows in ways of their own.
DeviceChoices choices_of(const DeviceInfo& device, const Module& module, const Inputs& inputs) {
  const std::array<uint32_t, 3> size = reflect(module, inputs).local_size;
  return {.subgroup_size = size[1] == 1 && size[2] == 1 ? device.subgroup_size : 0};
}

VulkanRunner::VulkanRunner(Driver driver, Path program) : driver_(std::move(driver)), program_(std::move(program)) {}

void VulkanRunner::start_worker() {
  const std::string name = driver_.manifest.empty() ? "Vulkan" : driver_.manifest.string();
  if (!driver_.manifest.empty()) read_file(driver_.manifest, kMaxTextBytes);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot make a socket: {}", std::generic_category().message(errno));
  }
  channel_ = FileDescriptor(ends[0]);
  std::vector<std::string> argv = driver_.launcher;
  // To a launcher, /proc/self/exe would be the launcher.
  if (!argv.empty() && program_ == "/proc/self/exe") program_ = std::filesystem::read_symlink(program_);
  argv.insert(argv.end(), {program_, "worker"});
  auto worker = std::make_unique<Process>(argv, worker_environment(driver_), FileDescriptor(ends[1]));
  send_message(channel_.get(), Opening{driver_.device});
  const ProcessResult start = worker->wait({.wall_seconds = kWorkerStartSeconds}, channel_);
  const auto greeting = worker->is_running() ? receive_message<Greeting>(channel_.get()) : std::nullopt;
  if (!greeting) fail("{}: the driver did not start: {}", name, run_that_died(start, program_).outcome.reason);
  if (!greeting->error.empty()) {
    const std::string said = start.err.substr(0, start.err.find('\n'));
    fail("{}: {}{}", name, greeting->error, said.empty() ? "" : fmt::format(" ({})", said));
  }
  device_ = greeting->device;
  has_started_ = true;
  worker_ = std::move(worker);
}

void VulkanRunner::ensure_worker(const std::atomic<bool>* cancel) {
  const auto is_cancelled = [&] { return cancel != nullptr && *cancel; };
  for (int failures = 0; !worker_ && (failures == 0 || !is_cancelled()); ++failures) {
    try {
      start_worker();
    } catch (const Error&) {
      if (!has_started_ || failures == kWorkerRestarts) throw;
      for (int pause = 0; pause < 1 << failures && !is_cancelled(); ++pause) {
        std::this_thread::sleep_for(kFirstRestartPause);
      }
    }
  }
}

const DeviceInfo& VulkanRunner::device() {
  if (device_.name.empty()) ensure_worker(nullptr);
  return device_;
}

DriverRun VulkanRunner::await_reply(const ProcessLimits& limits, bool& is_submission) {
  ProcessResult end = worker_->wait(limits, channel_);
  auto reply = worker_->is_running() ? receive_message<Reply>(channel_.get()) : std::nullopt;
  is_submission = reply && reply->is_submission;
  if (!reply) return run_that_died(worker_->is_running() ? worker_->wait(limits) : end, program_);
  return {.outcome = {reply->status, std::move(reply->reason), std::move(reply->outputs)},
          .cpu_seconds = reply->cpu_seconds,
          .peak_bytes = reply->peak_bytes,
          .log = end.out + end.err};
}

// The worker cannot keep this time itself, since a driver may ignore the timeout that it is given.
DriverRun VulkanRunner::await_device(const ProcessLimits& limits, const DriverRun& so_far, double wall_seconds) {
  ProcessLimits left = limits;
  left.wall_seconds = left_of(limits.wall_seconds, wall_seconds);
  left.cpu_seconds = left_of(limits.cpu_seconds, so_far.cpu_seconds);
  if (!device_.is_software && left.cpu_seconds != 0) {
    left.wall_seconds = std::min(left.cpu_seconds, left.wall_seconds != 0 ? left.wall_seconds : HUGE_VAL);
  }
  const auto start = std::chrono::steady_clock::now();
  bool is_submission = false;
  DriverRun run = await_reply(left, is_submission);
  const double waited = seconds_since(start);
  if (run.outcome.status == Status::Hang && (!device_.is_software || run.cpu_seconds < kIdleShare * waited)) {
    run.outcome = {Status::GpuTimeout, "the device did not finish its work within the time limit"};
  }
  // A reply counts from the start of the job, and a death from the last reply.
  if (!worker_->is_running()) run.cpu_seconds += so_far.cpu_seconds;
  run.gpu_seconds = device_.is_software ? 0 : waited;
  run.log.insert(0, so_far.log);
  return run;
}

DriverRun VulkanRunner::run(std::span<const Word> module, const Inputs& inputs, const ProcessLimits& limits,
                            DriverTask task) {
  ensure_worker(limits.cancel);
  if (!worker_) return {{Status::Inconclusive, "cancelled"}};
  const auto start = std::chrono::steady_clock::now();
  send_message(channel_.get(), Request{{module.begin(), module.end()}, inputs, task});
  bool is_submission = false;
  DriverRun run = await_reply(limits, is_submission);
  if (is_submission) run = await_device(limits, run, seconds_since(start));
  const Status status = run.outcome.status;
  const bool healthy = status == Status::Result || status == Status::Compiled || status == Status::Unsupported;
  if (!healthy || run.peak_bytes > kWorkerRetirementBytes) stop_worker();
  return run;
}

}  // namespace morph::run
