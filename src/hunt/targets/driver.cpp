#include <memory>

#include "hunt/targets/diagnosis.h"
#include "hunt/targets/judge.h"
#include "hunt/targets/locators.h"
#include "run/comparison/compare.h"
#include "run/vulkan/needs.h"
#include "run/vulkan/runner.h"
#include "run/vulkan/supplies.h"
#include "spirv/tools.h"

namespace morph::hunt {
namespace {

// Lavapipe ends every loop once a group of eight invocations has made 65,535 iterations between them.
constexpr uint32_t kLavapipeIterations = 65'535 / 8;

// Some faults in what it gives to LLVM show only once that is optimised.
constexpr uint32_t kQuickLavapipePercent = 80;

constexpr std::string_view kEmptyShader = R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%start = OpLabel
OpReturn
OpFunctionEnd)";

bool is_lavapipe(const TargetSpec& spec) { return spec.version.starts_with("llvmpipe"); }

// This leaves all of Mesa's own compiler, and under half of the time.
run::Driver without_llvm_passes(run::Driver driver) {
  driver.environment.try_emplace("GALLIVM_PERF", "nopt");
  return driver;
}

class DriverTarget : public Target {
 public:
  // It started when its version was read.
  DriverTarget(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel)
      : Target(spec, scratch, cancel) {
    if (!spec.version.empty()) runner_.expect_to_start();
    if (is_lavapipe(spec)) quick_runner_.emplace(without_llvm_passes(driver_of(spec))).expect_to_start();
  }

  void start_afresh() override { runner_.stop_worker(); }
  bool draw_is_quick(Random& random) const override { return random.percent(kQuickLavapipePercent); }

 private:
  Observation observe(const Words& module, const Trial& trial) override {
    const Shader& shader = *trial.shader;
    Observation seen;
    if (!shader.original.validator.is_vulkan()) {
      seen.conclude(Verdict::None, "unsupported: it is not valid for Vulkan");
      return seen;
    }
    if (spec().runs_shaders()) seen.only_compiled_because = why_not_run(seen, shader);
    const bool runs = spec().runs_shaders() && seen.only_compiled_because.empty();
    const auto task = runs ? run::DriverTask::Run : run::DriverTask::Compile;
    run::VulkanRunner& runner = trial.is_quick && quick_runner_ ? *quick_runner_ : runner_;
    judge_run(seen, runner.run(module, shader.inputs, limits(trial), task), module, trial);
    if (seen.stops_device()) require_recovery(seen, module, trial, task);
    return seen;
  }

  // A device that fails whatever it is given says nothing about this module.
  void require_recovery(Observation& seen, const Words& module, const Trial& trial, run::DriverTask task) {
    const Shader& shader = *trial.shader;
    const bool is_original = module == shader.original.words;
    const run::ProcessLimits generous = limits({&shader});
    const run::Outcome after = is_original
                                   ? runner_.run(assemble(kEmptyShader, "the empty shader"), {}, generous).outcome
                                   : runner_.run(shader.original.words, shader.inputs, generous, task).outcome;
    if (after.status == run::Status::Result || after.status == run::Status::Compiled) return;
    seen.conclude(Verdict::None, fmt::format("the device then fails on {} too: {}",
                                             is_original ? "an empty shader" : "the original", run::describe(after)));
  }

  run::DeviceChoices choices_for(const Shader& shader) {
    return run::choices_of(runner_.device(), shader.original.state.module, shader.inputs);
  }

  // Empty if it has a result to compare on this device.
  std::string why_not_run(Observation& seen, const Shader& shader) {
    if (!shader.is_judged()) return shader.unjudged_because;
    const Module& original = shader.original.state.module;
    if (auto reason = run::why_only_compiled(run::reflect(original, shader.inputs))) return *reason;
    if (!shader.expected.trace.depends_on_device) return "";
    const run::Outcome& expected =
        seen.expected.emplace(run::interpret_original(original, shader.inputs, choices_for(shader)));
    return expected.status == run::Status::Result ? "" : "on this device: " + run::describe(expected);
  }

  Features supported_features(const Shader& shader) override {
    return run::features_for(shader.original.state.module, runner_.device());
  }

  void judge_run(Observation& seen, run::DriverRun done, const Words& module, const Trial& trial) {
    using End = run::ProcessResult::End;
    seen.cpu_seconds = done.cpu_seconds + done.gpu_seconds;
    seen.log = std::move(done.log);
    seen.frames = std::move(done.frames);
    seen.actual = std::move(done.outcome);
    const run::ProcessLimits limit = limits(trial);
    switch (seen.actual.status) {
      case run::Status::Compiled:
        return;
      case run::Status::Result:
        judge_result(seen, module, *trial.shader, choices_for(*trial.shader));
        if (seen.is_failure() && is_lavapipe(spec()) && needs_iterations(module, *trial.shader, kLavapipeIterations)) {
          seen.conclude(Verdict::None, "it may pass lavapipe's cap on loop iterations");
        }
        return;
      case run::Status::Crash:
        return judge_crash(seen, *spec().sort, telling_line(seen.log), done.signal);
      case run::Status::DeviceLost:
        // It says no more about the cause than a wrong result does, so it has no signature.
        return seen.conclude(Verdict::DeviceLost, seen.actual.reason);
      case run::Status::GpuTimeout:
        return seen.conclude(Verdict::GpuTimeout, seen.actual.reason);
      case run::Status::Rejected:
        if (reports_own_crash(seen.log))
          return judge_crash(seen, *spec().sort, telling_line(seen.log), "a failed check");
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
  std::optional<run::VulkanRunner> quick_runner_;
};

}  // namespace

std::unique_ptr<Target> make_driver(const TargetSpec& spec, const Path& scratch, const std::atomic<bool>& cancel) {
  return std::make_unique<DriverTarget>(spec, scratch, cancel);
}

}  // namespace morph::hunt
