#include "run/interpreter/small_shader.h"
#include "run/referee/referee_test.h"

// What the specifications leave undefined, although drivers mostly give it a meaning.
namespace morph::run {
namespace {

using VulkanRules = Referee;

TEST_F(VulkanRules, ADescriptorThatDiffersNeedsNonUniform) {
  const auto cause = [](const std::string& value) {
    return run_plainly(compute("n[me] = " + value + ";", R"(#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 4) readonly buffer Many { int item; } many[4];
        layout(binding = 5) uniform isampler2D pictures[4];
        layout(push_constant) uniform Push { int pushed[4]; };)"))
        .cause;
  };
  EXPECT_EQ(cause("many[me].item"), Cause::NonUniform);
  EXPECT_EQ(cause("texelFetch(pictures[me], ivec2(0), 0).x"), Cause::NonUniform);
  EXPECT_EQ(cause("pushed[me]"), Cause::NonUniform);
  EXPECT_EQ(cause("many[nonuniformEXT(me)].item + texelFetch(pictures[nonuniformEXT(me)], ivec2(0), 0).x"),
            Cause::None);
  EXPECT_EQ(cause("0; for (int i = 0; i <= me; ++i) n[me] += many[i].item + pushed[i]"), Cause::None);
}

TEST_F(VulkanRules, DerivativesAndQuadsNeedTheWholeTriangle) {
  const auto under = [](const std::string& condition, const std::string& value) {
    return run_plainly(compile("frag",
                               R"(#extension GL_KHR_shader_subgroup_quad : require
        layout(location = 0) out float c;
        void main() { float x = gl_FragCoord.x; c = 0.0; if ()" +
                                   condition + ") c = " + value + "; }",
                               "vulkan1.1"));
  };
  EXPECT_EQ(under("x < 2.0", "dFdx(x)").cause, Cause::Derivative);
  EXPECT_EQ(under("x < 9.0", "dFdx(x)").outputs.at(0).causes.at(0), Cause::None);
  EXPECT_EQ(under("x < 2.0", "subgroupQuadSwapHorizontal(x)").outputs.at(0).causes.at(0), Cause::Subgroup);
  EXPECT_EQ(under("x < 9.0", "subgroupQuadSwapHorizontal(x)").outputs.at(0).causes.at(0), Cause::None);
}

TEST_F(VulkanRules, ABarrierOrdersABufferOnlyIfItIsCoherentAndFenced) {
  const auto cause = [](const std::string& qualifier, const std::string& writing) {
    return run_plainly(compute(writing + " barrier(); n[me] = passed[3 - me];",
                               "layout(binding = 4) " + qualifier + " buffer Passed { int passed[]; };"))
        .cause;
  };
  EXPECT_EQ(cause("coherent", "passed[me] = me; memoryBarrierBuffer();"), Cause::None);
  EXPECT_EQ(cause("coherent", "passed[me] = me; memoryBarrierBuffer(); passed[me + 4] = other[me];"), Cause::None);
  EXPECT_EQ(cause("", "passed[me] = me; memoryBarrierBuffer();"), Cause::Race);
  EXPECT_EQ(cause("coherent", "memoryBarrierBuffer(); passed[me] = me;"), Cause::Race);
  EXPECT_EQ(cause("coherent", "passed[me] = me; if (me != 2) memoryBarrierBuffer();"), Cause::Race);
  EXPECT_EQ(cause("coherent", "passed[me] = me; memoryBarrierImage();"), Cause::Race);
}

TEST_F(VulkanRules, TheVulkanMemoryModelNeedsAReleaseAndAnAcquire) {
  const auto cause = [](const std::string& between) {
    return run_plainly(
               compute("passed[me] = me; " + between + " n[me] = passed[3 - me];", R"(#pragma use_vulkan_memory_model
        #extension GL_KHR_memory_scope_semantics : require
        #define MEET controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);
        #define FENCE(way) memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsShared, way);
        shared int passed[4];)"))
        .cause;
  };
  EXPECT_EQ(cause("barrier();"), Cause::None);
  EXPECT_EQ(cause("FENCE(gl_SemanticsRelease) MEET FENCE(gl_SemanticsAcquire)"), Cause::None);
  EXPECT_EQ(cause("MEET"), Cause::Race);
  EXPECT_EQ(cause("FENCE(gl_SemanticsAcquireRelease) MEET"), Cause::Race);
}

TEST_F(VulkanRules, AnImageHasNoBoundsCheck) {
  const auto cause = [](const std::string& statement) {
    return run_plainly(compute(statement, "layout(binding = 4, r32i) uniform iimage2D picture;")).cause;
  };
  EXPECT_EQ(cause("imageStore(picture, ivec2(me, 0), ivec4(1));"), Cause::None);
  EXPECT_EQ(cause("imageStore(picture, ivec2(me, -1), ivec4(1));"), Cause::Texel);
  EXPECT_EQ(cause("int unused = imageLoad(picture, ivec2(me, 99)).x;"), Cause::Texel);
}

TEST(NoWrap, AnOverflowThatADecorationRulesOutIsUndefined) {
  const auto cause = [](const std::string& operation, const std::string& decoration) {
    return semantics::SmallShader{.body = "%r = " + operation + " OpStore %out0 %r",
                                  .globals = "%most = OpConstant %uint 0x7fffffff",
                                  .annotations = "OpDecorate %r " + decoration}
        .run()
        .cause;
  };
  EXPECT_EQ(cause("OpIAdd %uint %most %u1", "NoSignedWrap"), Cause::Wrap);
  EXPECT_EQ(cause("OpIAdd %uint %most %u1", "NoUnsignedWrap"), Cause::None);
  EXPECT_EQ(cause("OpISub %uint %u0 %u1", "NoUnsignedWrap"), Cause::Wrap);
  EXPECT_EQ(cause("OpIMul %uint %minus1 %u3", "NoSignedWrap"), Cause::None);
  EXPECT_EQ(cause("OpIMul %uint %minus1 %u3", "NoUnsignedWrap"), Cause::Wrap);
  EXPECT_EQ(cause("OpShiftLeftLogical %uint %most %u1", "NoSignedWrap"), Cause::Wrap);
}

}  // namespace
}  // namespace morph::run
