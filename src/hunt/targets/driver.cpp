#include <memory>

#include "hunt/targets/diagnosis.h"
#include "hunt/targets/judge.h"
#include "hunt/targets/locators.h"
#include "run/comparison/compare.h"
#include "run/vulkan/needs.h"
#include "run/vulkan/runner.h"

namespace morph::hunt {
namespace {

// Lavapipe ends every loop once a group of eight invocations has made 65,535 iterations between them.
constexpr uint32_t kLavapipeIterations = 65'535 / 8;

class DriverTarget : public Target {
 public:
  using Target::Target;

  void start_afresh() override { runner_.stop_worker(); }

 private:
  Observation observe(const Words& module, const Trial& trial) override {
    const Shader& shader = *trial.shader;
    const bool runs = spec().runs_shaders();
    Observation seen;
    if (!shader.original.validator.is_vulkan()) {
      seen.conclude(Verdict::None, "unsupported: it is not valid for Vulkan");
    } else if (runs && !shader.is_judged()) {
      seen.conclude(Verdict::None, shader.unjudged_because);
    } else if (!runs || is_defined_on_device(seen, shader)) {
      const auto task = runs ? run::DriverTask::Run : run::DriverTask::Compile;
      judge_run(seen, runner_.run(module, shader.inputs, limits(trial), task), module, trial);
    }
    return seen;
  }

  run::DeviceChoices choices_for(const Shader& shader) {
    return run::choices_of(runner_.device(), shader.original.state.module, shader.inputs);
  }

  bool is_defined_on_device(Observation& seen, const Shader& shader) {
    if (!shader.expected.trace.depends_on_device) return true;
    const run::Outcome& expected = seen.expected.emplace(
        run::interpret_original(shader.original.state.module, shader.inputs, choices_for(shader)));
    if (expected.status != run::Status::Result)
      seen.conclude(Verdict::None, "on this device: " + run::describe(expected));
    return expected.status == run::Status::Result;
  }

  Features supported_features(const Shader& shader) override {
    return run::features_for(shader.original.state.module, runner_.device());
  }

  void judge_run(Observation& seen, run::DriverRun done, const Words& module, const Trial& trial) {
    using End = run::ProcessResult::End;
    seen.cpu_seconds = done.cpu_seconds;
    seen.log = std::move(done.log);
    seen.frames = std::move(done.frames);
    seen.actual = std::move(done.outcome);
    const run::ProcessLimits limit = limits(trial);
    switch (seen.actual.status) {
      case run::Status::Compiled:
        return;
      case run::Status::Result:
        judge_result(seen, module, *trial.shader, choices_for(*trial.shader));
        if (seen.is_failure() && spec().version.starts_with("llvmpipe") &&
            needs_iterations(module, *trial.shader, kLavapipeIterations)) {
          seen.conclude(Verdict::None, "it may pass lavapipe's cap on loop iterations");
        }
        return;
      case run::Status::Crash:
        return judge_crash(seen, *spec().sort, telling_line(seen.log), done.signal);
      case run::Status::DeviceLost:
        // It says no more about the cause than a wrong result does, so it has no signature.
        return seen.conclude(Verdict::Crash, run::describe(seen.actual));
      case run::Status::Rejected:
        seen.log += seen.actual.reason + "\n";
        return judge_rejection(seen, *spec().sort, telling_line(seen.log), seen.actual.reason);
      case run::Status::Unsupported:
        return seen.conclude_unsupported(run::describe(seen.actual));
      case run::Status::Hang:
        return judge_exhaustion(seen, seen.cpu_seconds > limit.cpu_seconds ? End::CpuLimit : End::WallLimit, limit);
      case run::Status::OutOfMemory:
        // Otherwise the driver itself said so, as it may.
        if (done.peak_bytes > limit.memory_bytes) return judge_exhaustion(seen, End::MemoryLimit, limit);
        [[fallthrough]];
      default:
        seen.conclude(Verdict::None, run::describe(seen.actual));
    }
  }

  run::VulkanRunner runner_{driver_of(spec())};
};

}  // namespace

std::unique_ptr<Target> make_driver(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel) {
  return std::make_unique<DriverTarget>(spec, scratch, cancel);
}

}  // namespace morph::hunt
