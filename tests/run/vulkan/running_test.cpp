#include <gtest/gtest.h>

#include <bit>
#include <csignal>
#include <fstream>

#include "base/error.h"
#include "run/comparison/compare.h"
#include "run/glsl_shaders.h"
#include "run/inputs/make_inputs.h"
#include "run/interpreter/interpreter.h"
#include "run/vulkan/drivers.h"
#include "run/vulkan/worker_death.h"
#include "support/places.h"

namespace morph::run {
namespace {

class VulkanTest : public test::GlslTest {
 protected:
  void SetUp() override {
    GlslTest::SetUp();
    if (find_driver_manifests().empty()) GTEST_SKIP() << "there is no Vulkan driver";
    if (!runner_.device().runs) GTEST_SKIP() << "the driver only compiles";
  }

  DriverRun run_on_driver(const Module& module, const ProcessLimits& limits = {}, DriverTask task = DriverTask::Run) {
    return runner_.run(module.words(), make_inputs(module), limits, task);
  }

  static Module small_shader() {
    return compile("comp", "layout(binding = 0) buffer Data { uint value; }; void main() { value = value * 3u + 1u; }");
  }

  // Lavapipe cuts loops short, so the work is spread over many groups.
  DriverRun run_endless(const ProcessLimits& limits, DriverTask task = DriverTask::Run) {
    const Module module = compile("comp", R"(
      layout(binding = 0) buffer Data { uint value; };
      void main() { for (int i = 0; i < 60000; i++) atomicAdd(value, 1u); })");
    Inputs inputs = make_inputs(module);
    inputs.groups = {60'000, 30'000, 1};
    return runner_.run(module.words(), inputs, limits, task);
  }

  VulkanRunner runner_{default_driver(), test::program()};
};

TEST_F(VulkanTest, AgreesWithTheInterpreterOnEverySortOfInputAndOutput) {
  for (const Module& module : {resource_shader(), fragment_shader(), vertex_shader(), vertex_shader("vulkan1.2")}) {
    Inputs inputs = make_inputs(module, {.seed = 1});
    inputs.specialisations = {{1, 1}, {3, 9}};
    const Outcome expected = interpret(module, inputs);
    const DriverRun actual = runner_.run(module.words(), inputs, {});
    const Comparison comparison = compare(expected, actual.outcome, inputs, Strictness::WithinBounds);
    EXPECT_EQ(comparison.detail, "");
    EXPECT_FALSE(comparison.coverage.skipped.contains(Cause::NotCaptured));
    EXPECT_GT(comparison.coverage.compared_bytes(), comparison.coverage.skipped_bytes());
    EXPECT_GT(actual.cpu_seconds, 0);
  }
}

TEST_F(VulkanTest, ShowsDepthBuiltInsInstancesLevelsAndSubgroups) {
  const Module fragment = compile("frag", R"(layout(binding = 0) uniform sampler2D t;
      void main() { gl_FragDepth = textureLod(t, gl_FragCoord.xy / 32.0, 2.0).x / 3.0; })");
  const Module vertex =
      compile("vert", "void main() { gl_PointSize = gl_InstanceIndex; gl_ClipDistance[4] = gl_VertexIndex; }");
  const Module compute = compile("comp", R"(#extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 32) in; layout(binding = 0) buffer Data { int sums[]; };
      void main() { sums[gl_LocalInvocationIndex] = subgroupInclusiveAdd(sums[gl_LocalInvocationIndex]); })",
                                 "vulkan1.1");
  for (const Module& module : {fragment, vertex, compute}) {
    const Inputs inputs = make_inputs(module, {.style = {.instances = 2, .has_mip_chains = true}});
    const Outcome expected = interpret(module, inputs, {.device = choices_of(runner_.device(), module, inputs)});
    const Comparison comparison =
        compare(expected, runner_.run(module.words(), inputs, {}).outcome, inputs, Strictness::WithinBounds);
    EXPECT_EQ(comparison.detail, "");
    EXPECT_GE(comparison.coverage.compared_bytes(), 128U);
  }
}

TEST_F(VulkanTest, InterpolatesFromTheRightCorners) {
  const Module module = compile("frag", R"(
    layout(location = 0) in vec2 at;
    layout(location = 0) out ivec2 miss;
    void main() { miss = ivec2(floor(at)) - ivec2(gl_FragCoord.xy); })");
  Inputs inputs = make_inputs(module);
  const Word far = std::bit_cast<Word>(64.0F);
  inputs.locations[0] = {{0, 0}, {far, 0}, {0, far}};
  const Outcome outcome = runner_.run(module.words(), inputs, {}).outcome;
  ASSERT_EQ(outcome.outputs.size(), 1U);
  EXPECT_TRUE(outcome.outputs[0].bytes == Bytes(sizeof(LocationValue) * 32 * 32));
}

TEST_F(VulkanTest, IsCleanUnderTheValidationLayers) {
  Driver driver = default_driver();
  driver.environment["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation";
  runner_ = VulkanRunner(driver, test::program());
  Module invalid = small_shader();
  invalid.erase(*invalid.section(Section::ExecutionModes).begin());
  if (run_on_driver(invalid).log.find("Validation Error") == std::string::npos) GTEST_SKIP() << "the layer is missing";
  for (const Module& module : {resource_shader(), fragment_shader(), vertex_shader()}) {
    for (const DriverTask task : {DriverTask::Run, DriverTask::Compile}) {
      const DriverRun run = run_on_driver(module, {}, task);
      EXPECT_EQ(describe(run.outcome), task == DriverTask::Run ? "result" : "compiled");
      EXPECT_EQ(run.log, "");
    }
  }
}

TEST_F(VulkanTest, AHangIsAResultAndTheNextJobRuns) {
  EXPECT_EQ(describe(run_endless({.wall_seconds = 0.2}).outcome), "hang: over the time limit");
  EXPECT_EQ(describe(run_endless({.memory_bytes = 1}).outcome), "out of memory: over the memory limit");
  EXPECT_EQ(describe(run_on_driver(small_shader()).outcome), "result");
}

TEST_F(VulkanTest, CompilingRunsNothing) {
  EXPECT_EQ(describe(run_endless({.wall_seconds = 120}, DriverTask::Compile).outcome), "compiled");
}

TEST_F(VulkanTest, ACrashIsAResultAndTheNextJobRuns) {
  const auto signal_worker = [](int signal) {
    int worker = 0;
    std::ifstream("/proc/thread-self/children") >> worker;
    ASSERT_GT(worker, 0);
    kill(worker, signal);
  };
  const Module module = small_shader();
  signal_worker(SIGSEGV);
  const DriverRun crashed = run_on_driver(module);
  EXPECT_EQ(crashed.outcome.status, Status::Crash);
  EXPECT_EQ(crashed.signal, "SIGSEGV");
  EXPECT_EQ(describe(run_on_driver(module).outcome), "result");
  signal_worker(SIGKILL);
  EXPECT_EQ(describe(run_on_driver(module).outcome), "inconclusive: SIGKILL");
}

TEST_F(VulkanTest, SaysWhatIsUnsupported) {
  const Module huge = compile("comp", "shared uint big[4000000]; void main() { big[gl_WorkGroupID.x] = 1u; }");
  EXPECT_TRUE(describe(run_on_driver(huge).outcome).starts_with("unsupported: it needs 16000000 where"));
  Module module = small_shader();
  module.add(Position::end_of(Section::Capabilities), spv::OpCapability, 0, 0, {spv::CapabilityKernel});
  EXPECT_EQ(describe(run_on_driver(module).outcome), "unsupported: cannot enable the capability Kernel");
}

TEST(VulkanRunner, ADriverThatCannotLoadIsAnError) {
  const ScratchFolder folder;
  const Path manifest = folder.path() / "broken.json";
  EXPECT_NE(probe_driver({manifest}, test::program()).problem.find("cannot read"), std::string::npos);
  write_file(manifest, "{}");
  EXPECT_TRUE(probe_driver({manifest}, test::program()).problem.starts_with(manifest.string()));
}

TEST(VulkanRunner, KeepsOnlyTheDriversFrames) {
  const std::string stack =
      "/lib/libc.so.6(abort+0xd3)[0x7f01]\n/my (new) drivers/libdriver.so(+0x1a2b)[0x7f02]\n"
      "/lib/libLLVM.so(LLVMRunPasses+0x10)[0x7f03]\n/bin/morph(+0x99)[0x5501]\n/lib/libc.so.6(+0x27)[0x7f04]\n";
  const DriverRun run = run_that_died({.end = ProcessResult::End::Signalled,
                                       .signal = SIGABRT,
                                       .err = fmt::format("a.c:1: failed\n{}{}", kStackMarker, stack)},
                                      "/bin/morph");
  EXPECT_EQ(run.frames, (std::vector<std::string>{"libdriver.so+0x1a2b", "LLVMRunPasses"}));
  EXPECT_EQ(describe(run.outcome), "crash: SIGABRT in libdriver.so+0x1a2b: a.c:1: failed");
}

}  // namespace
}  // namespace morph::run
