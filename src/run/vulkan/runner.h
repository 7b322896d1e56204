#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "run/interpreter/interpreter.h"
#include "run/process/process.h"
#include "spirv/features.h"

namespace morph::run {

struct Driver {
  // The loader's JSON file for it. Empty: whichever the loader picks.
  Path manifest;
  Environment environment;
  // The words that go before the worker's own command line.
  std::vector<std::string> launcher;
  // Its number, from 0, or a part of its name. Empty: the first GPU, else the first device.
  std::string device;
};

struct DeviceInfo {
  std::string name;
  // The driver's name and version.
  std::string driver;
  // Such as "1.3.230".
  std::string vulkan_version;
  // False for one that only compiles.
  bool runs = true;
  // Those that a step can add.
  Features features;
  // The VkShaderStageFlags of those that have subgroup operations.
  uint32_t subgroup_stages = 0;
  // 0 if it may differ from shader to shader.
  uint32_t subgroup_size = 0;
  bool has_quads_in_all_stages = false;
  // It runs shaders on the CPU, and may put off compiling until then.
  bool is_software = false;
};

// What the interpreter may take for granted when it stands for the device on this shader.
DeviceChoices choices_of(const DeviceInfo& device, const Module& module, const Inputs& inputs);

enum class DriverTask : uint8_t { Run, Compile };

struct DriverRun {
  // Result or Compiled; Unsupported, Rejected, Crash, Hang, OutOfMemory, DeviceLost or GpuTimeout; or Inconclusive if
  // the job was cancelled or the worker was stopped from outside.
  Outcome outcome;
  // For this job alone, over all of the driver's threads.
  double cpu_seconds = 0;
  uint64_t peak_bytes = 0;
  // For a crash: "SIGSEGV" or "exit status 1".
  std::string signal;
  // For a crash: the driver's innermost frames, each a symbol, "libname.so+0x1a2b" or "generated code". They are the
  // same from run to run.
  std::vector<std::string> frames;
  // What the driver and any layers printed.
  std::string log;
  // By the clock, from giving a GPU its work. 0 for a software device.
  double gpu_seconds = 0;
};

// Runs shaders on one driver, which lives in a worker process. The worker starts when it is first needed, serves many
// jobs, and is replaced when it dies or grows large. One thread at a time may use a runner.
class VulkanRunner {
 public:
  // `program` is spirv-morph, which becomes the worker.
  explicit VulkanRunner(Driver driver, Path program = "/proc/self/exe");

  // Both throw Error if the driver cannot be loaded or has no device. One that has started before is tried for some
  // seconds first, since a GPU that is being reset comes back.
  const DeviceInfo& device();
  // The module is valid for Vulkan, and `inputs` are complete for it. Starting the worker does not count towards
  // `limits`. A GPU's work uses no CPU time, so it may take as long by the clock as is left of either limit on time.
  DriverRun run(std::span<const Word> module, const Inputs& inputs, const ProcessLimits& limits,
                DriverTask task = DriverTask::Run);

  // The next job gets a new worker, which no earlier shader can have harmed.
  void stop_worker() { worker_.reset(); }
  // For a driver that another runner has started.
  void expect_to_start() { has_started_ = true; }

 private:
  void start_worker();
  void ensure_worker(const std::atomic<bool>* cancel);
  DriverRun await_reply(const ProcessLimits& limits, bool& is_submission);
  DriverRun await_device(const ProcessLimits& limits, const DriverRun& so_far, double wall_seconds);

  Driver driver_;
  Path program_;
  DeviceInfo device_;
  bool has_started_ = false;
  FileDescriptor channel_;
  std::unique_ptr<Process> worker_;
};

}  // namespace morph::run
