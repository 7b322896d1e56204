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
  // Its number, from 0, or a part of its name. Empty: the first.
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
  // Bit N is set if the execution model N has subgroup operations.
  uint32_t subgroup_stages = 0;
  // 0 if it may differ from shader to shader.
  uint32_t subgroup_size = 0;
};

// What the interpreter may take for granted when it stands for the device on this shader.
DeviceChoices choices_of(const DeviceInfo& device, const Module& module, const Inputs& inputs);

enum class DriverTask : uint8_t { Run, Compile };

struct DriverRun {
  // Result or Compiled; Unsupported, Rejected, Crash, Hang, OutOfMemory or DeviceLost; or Inconclusive if the job was
  // cancelled or the worker was stopped from outside.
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
};

// Runs shaders on one driver, which lives in a worker process. The worker starts when it is first needed, serves many
// jobs, and is replaced when it dies or grows large. One thread at a time may use a runner.
class VulkanRunner {
 public:
  // `program` is spirv-morph, which becomes the worker.
  explicit VulkanRunner(Driver driver, Path program = "/proc/self/exe");

  // Both throw Error if the driver cannot be loaded or has no device.
  const DeviceInfo& device();
  // The module is valid for Vulkan, and `inputs` are complete for it. Starting the worker does not count towards
  // `limits`.
  DriverRun run(std::span<const Word> module, const Inputs& inputs, const ProcessLimits& limits,
                DriverTask task = DriverTask::Run);

  // The next job gets a new worker, which no earlier shader can have harmed.
  void stop_worker() { worker_.reset(); }

 private:
  void start_worker();

  Driver driver_;
  Path program_;
  DeviceInfo device_;
  FileDescriptor channel_;
  std::unique_ptr<Process> worker_;
};

}  // namespace morph::run
