#include "run/vulkan/runner.h"

#include <sys/socket.h>

#include <array>

#include "base/error.h"
#include "run/interface/interface.h"
#include "run/vulkan/messages.h"
#include "run/vulkan/worker_death.h"

namespace morph::run {
namespace {

constexpr double kWorkerStartSeconds = 120;
// A worker that has grown past this is replaced, so that leaks cannot add up to a false alarm.
constexpr uint64_t kWorkerRetirementBytes = 512 * kMebibyte;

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
  const ProcessResult start = worker->wait({.wall_seconds = kWorkerStartSeconds}, channel_);
  const auto greeting = worker->is_running() ? receive_message<Greeting>(channel_.get()) : std::nullopt;
  if (!greeting) fail("{}: the driver did not start: {}", name, run_that_died(start, program_).outcome.reason);
  if (!greeting->error.empty()) {
    const std::string said = start.err.substr(0, start.err.find('\n'));
    fail("{}: {}{}", name, greeting->error, said.empty() ? "" : fmt::format(" ({})", said));
  }
  device_ = greeting->device;
  worker_ = std::move(worker);
}

const DeviceInfo& VulkanRunner::device() {
  if (device_.name.empty()) start_worker();
  return device_;
}

DriverRun VulkanRunner::run(std::span<const Word> module, const Inputs& inputs, const ProcessLimits& limits,
                            DriverTask task) {
  if (!worker_) start_worker();
  send_message(channel_.get(), Request{{module.begin(), module.end()}, inputs, task});
  ProcessResult end = worker_->wait(limits, channel_);
  auto reply = worker_->is_running() ? receive_message<Reply>(channel_.get()) : std::nullopt;
  if (!reply) {
    if (worker_->is_running()) end = worker_->wait(limits);
    stop_worker();
    return run_that_died(end, program_);
  }
  const Status status = reply->status;
  const bool healthy = status == Status::Result || status == Status::Compiled || status == Status::Unsupported;
  if (!healthy || reply->peak_bytes > kWorkerRetirementBytes) stop_worker();
  return {.outcome = {status, std::move(reply->reason), std::move(reply->outputs)},
          .cpu_seconds = reply->cpu_seconds,
          .peak_bytes = reply->peak_bytes,
          .log = end.out + end.err};
}

}  // namespace morph::run
