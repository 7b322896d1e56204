// What only a real GPU does, on a mock one.

#include <gtest/gtest.h>

#include "base/error.h"
#include "run/comparison/compare.h"
#include "run/glsl_shaders.h"
#include "run/inputs/make_inputs.h"
#include "run/vulkan/mock_gpu.h"
#include "run/vulkan/needs.h"
#include "spirv/tools.h"
#include "support/places.h"

namespace morph::run {
namespace {

class GpuTest : public test::GlslTest {
 protected:
  void SetUp() override {
    GlslTest::SetUp();
    if (!gpu_.is_possible()) GTEST_SKIP() << "no driver was installed with the program";
  }

  static Module counting_shader() {
    return compile("comp", "layout(binding = 0) buffer Data { uint value; }; void main() { value += 1u; }");
  }

  static std::string answer(VulkanRunner& runner, const Module& module, const Style& style = {},
                            const ProcessLimits& limits = {}) {
    return describe(runner.run(module.words(), make_inputs(module, {.style = style}), limits).outcome);
  }

  std::string answer_with(const std::string& fault, const ProcessLimits& limits = {}) {
    VulkanRunner runner(gpu_.with(fault), test::program());
    return answer(runner, counting_shader(), {}, limits);
  }

  test::MockGpu gpu_;
};

TEST_F(GpuTest, TheUserChoosesADevice) {
  const auto chosen = [&](const std::string& wanted) -> std::string {
    Driver both = gpu_.with("");
    both.manifest.clear();
    both.environment["VK_DRIVER_FILES"] = both.environment["VK_ICD_FILENAMES"] =
        fmt::format("{}:{}", gpu_.real_manifest().string(), gpu_.manifest().string());
    both.device = wanted;
    try {
      return VulkanRunner(both, test::program()).device().name;
    } catch (const Error& error) {
      return error.what();
    }
  };
  EXPECT_EQ(chosen(""), "Mock GPU 4090");
  EXPECT_EQ(chosen("4090"), "Mock GPU 4090");
  const std::string software = chosen("PIPE");
  EXPECT_TRUE(software.starts_with("llvmpipe")) << software;
  const std::string first = chosen("0");
  const std::string second = chosen("1");
  EXPECT_NE(first, second);
  const std::string listing = fmt::format("the devices are 0: {}; 1: {}", first, second);
  EXPECT_EQ(chosen("2"), "Vulkan: no device matches '2'; " + listing);
  EXPECT_EQ(chosen("m"), "Vulkan: more than one device matches 'm'; " + listing);
}

TEST_F(GpuTest, OnlyPlainSuccessWithAPipelineIsSuccess) {
  EXPECT_EQ(answer_with(""), "result");
  EXPECT_EQ(answer_with("compile-required"), "rejected: VkResult 1000297000 while compiling the pipeline");
  EXPECT_EQ(answer_with("null-pipeline"), "rejected: a null handle while compiling the pipeline");
}

TEST_F(GpuTest, ALostDeviceIsNeitherACrashNorAResult) {
  EXPECT_EQ(answer_with("lost"), "device lost: VkResult -4 while running the shader");
  EXPECT_EQ(answer_with("drops-work"), "device lost: it dropped its work, and reported success");
}

TEST_F(GpuTest, WaitingEndsThoughItTakesNoCpuTime) {
  EXPECT_TRUE(answer_with("stalls", {.cpu_seconds = 0.5}).starts_with("gpu timeout"));
}

TEST_F(GpuTest, ASoftwareDeviceThatIdlesHasTimedOutToo) {
  EXPECT_TRUE(answer_with("software-stalls", {.wall_seconds = 2}).starts_with("gpu timeout"));
}

TEST_F(GpuTest, TheWorkerIsStartedAgainAfterAFailedRestart) {
  const ScratchFolder folder;
  Driver driver = gpu_.with("no-start");
  const Path fault = driver.environment["MOCK_SWITCH"] = folder.path() / "on";
  VulkanRunner runner(driver, test::program());
  write_file(fault, "");
  EXPECT_THROW(runner.device(), Error);
  EXPECT_TRUE(runner.device().runs);
  runner.stop_worker();
  write_file(fault, "");
  EXPECT_EQ(answer(runner, counting_shader()), "result");
  EXPECT_FALSE(std::filesystem::exists(fault));
}

TEST_F(GpuTest, AsksBeforeRelyingOnWhatADeviceMayLack) {
  struct Case {
    std::string source;
    std::string lack;
  };
  const std::string sum = "layout(binding = 1) buffer Data { vec4 sum; };";
  const std::vector<Case> cases = {
      {sum + "layout(binding = 0) uniform sampler2D t; void main() { sum = textureLod(t, sum.xy, 0.0); }",
       "the device cannot filter R32G32B32A32_SFLOAT"},
      {sum + "layout(binding = 0) uniform sampler2DShadow t; void main() { sum.x = textureLod(t, sum.xyz, 0.0); }",
       "the device cannot filter D32_SFLOAT"},
      {"layout(binding = 0, r32i) uniform iimage2D i[2]; void main() { imageAtomicAdd(i[1], ivec2(0), 1); }",
       "the device has no atomics on images of R32_SINT"},
      {"layout(binding = 0, r32i) uniform iimageBuffer i; void main() { imageAtomicAdd(i, 0, 1); }",
       "the device has no atomics on texel buffers of R32_SINT"},
      {"#extension GL_ARB_gpu_shader_int64 : require\n#extension GL_EXT_shader_atomic_int64 : require\n"
       "shared int64_t n; void main() { n = 0l; atomicAdd(n, 1l); }",
       "the device lacks shaderSharedInt64Atomics"},
      {"#extension GL_EXT_shader_atomic_float : require\nshared float n; void main() { n = 0.0; atomicAdd(n, 1.0); }",
       "the device lacks shaderSharedFloat32AtomicAdd"},
      {sum + "layout(binding = 0) uniform isampler2D t; void main() { sum = textureGatherOffset(t, sum.xy, ivec2(0, "
             "8)); }",
       "it needs 8 where the device's maxTexelGatherOffset is 7"},
      {"#extension GL_EXT_scalar_block_layout : require\n"
       "layout(binding = 0, scalar) buffer Data { vec3 items[2]; }; void main() { items[1] = items[0]; }",
       "the device lacks scalarBlockLayout"}};
  VulkanRunner poor(gpu_.with("least"), test::program());
  VulkanRunner rich(gpu_.with(""), test::program());
  for (const Case& each : cases) {
    const Module module = compile("comp", each.source, "vulkan1.1");
    // Debian 12's lavapipe lacks a few of them itself.
    if (const std::string usual = answer(rich, module, {.filters_linearly = true}); usual != "result") {
      EXPECT_TRUE(usual.starts_with("unsupported: the device ")) << usual;
      continue;
    }
    EXPECT_EQ(answer(poor, module, {.filters_linearly = true}), "unsupported: " + each.lack);
  }
  EXPECT_EQ(answer(poor, compile("comp", cases[0].source)), "result");
}

using TexelOffsets = test::GlslTest;

TEST_F(TexelOffsets, OneThatVariesIsComparedOnlyWithinWhatEveryDeviceTakes) {
  const Module module = compile("comp", R"(layout(binding = 0) uniform isampler2D t;
      layout(binding = 1) buffer Data { int near; int far; };
      void main() {
        ivec2 seven = ivec2(gl_WorkGroupID.xy) + 7;
        near = textureGatherOffset(t, vec2(0.5), seven).x;
        far = textureGatherOffset(t, vec2(0.5), seven + 1).x;
      })");
  const Outcome outcome = interpret(module, make_inputs(module));
  ASSERT_EQ(outcome.outputs.size(), 1U) << outcome.reason;
  EXPECT_EQ(outcome.outputs[0].causes[0], Cause::None);
  EXPECT_EQ(outcome.outputs[0].causes[4], Cause::Device);
}

TEST_F(GpuTest, AsksAboutQuadsAndFloatModes) {
  VulkanRunner poor(gpu_.with("least"), test::program());
  const Module quads = compile("vert", R"(#extension GL_KHR_shader_subgroup_quad : require
      void main() { gl_Position = subgroupQuadSwapDiagonal(vec4(gl_VertexIndex)); })",
                               "vulkan1.1");
  EXPECT_EQ(answer(poor, quads), "unsupported: the device lacks subgroupQuadOperationsInAllStages");
  const auto may_add_quads = [&](const Module& module) {
    return std::ranges::count(features_for(module, poor.device()).capabilities, spv::CapabilityGroupNonUniformQuad);
  };
  EXPECT_EQ(may_add_quads(quads), 0);

  Module floats =
      compile("comp", "layout(binding = 0) buffer Data { double wide; float x; }; void main() { x += float(wide); }",
              "vulkan1.2");
  EXPECT_EQ(may_add_quads(floats), 1);
  const auto round_to_even = [&](Word width) {
    floats.add(Position::end_of(Section::ExecutionModes), spv::OpExecutionMode, 0, 0,
               {reflect(floats).entry_point[1], spv::ExecutionModeRoundingModeRTE, width});
  };
  floats.add(Position::end_of(Section::Capabilities), spv::OpCapability, 0, 0, {spv::CapabilityRoundingModeRTE});
  round_to_even(32);
  EXPECT_EQ(answer(poor, floats), "unsupported: the device lacks roundingModeIndependence for 32-bit floats");
  round_to_even(64);
  EXPECT_EQ(answer(poor, floats), "result");
}

}  // namespace
}  // namespace morph::run
