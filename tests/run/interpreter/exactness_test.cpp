#include "run/interpreter/small_shader.h"
#include "spirv/tools.h"

namespace morph::run::semantics {
namespace {

// Stores the float %r.
Outcome run_formula(const std::string& body, const std::string& annotations = "") {
  return SmallShader{.body = body + " %bits = OpBitcast %uint %r OpStore %out0 %bits",
                     .globals =
                         "%big = OpConstant %float 0x1p30 %tiny = OpConstant %float 0x1p-100 "
                         "%f4097 = OpConstant %float 4097",
                     .annotations = annotations}
      .run();
}

bool is_exact(const std::string& body, const std::string& annotations = "") {
  return certainty_of_word(run_formula(body, annotations), 0) == Certainty::Exact;
}

TEST(Exactness, ArithmeticThatNeverRoundsIsExact) {
  EXPECT_TRUE(is_exact("%a = OpFMul %float %f3 %half %r = OpFAdd %float %a %f2"));
  EXPECT_TRUE(is_exact("%r = OpFDiv %float %tenth %f2"));
  EXPECT_TRUE(is_exact("%r = OpFMod %float %f3 %f2"));
  EXPECT_TRUE(is_exact("%r = OpExtInst %float %glsl FMix %f1 %f3 %half"));
}

TEST(Exactness, WhatVulkanLeavesOpenIsInexact) {
  EXPECT_FALSE(is_exact("%r = OpFAdd %float %tenth %f3"));
  EXPECT_FALSE(is_exact("%r = OpFDiv %float %f3 %f3"));
  EXPECT_FALSE(is_exact("%r = OpExtInst %float %glsl Sqrt %f1"));
  EXPECT_FALSE(is_exact("%r = OpExtInst %float %glsl Round %half"));
  EXPECT_FALSE(is_exact("%r = OpFDiv %float %f1 %f0"));
  EXPECT_FALSE(is_exact("%a = OpFDiv %float %tiny %big %r = OpFMul %float %a %big"));
  EXPECT_FALSE(is_exact("%a = OpSRem %uint %minus1 %u3 %r = OpConvertSToF %float %a"));
}

TEST(Exactness, ASumThatRegroupingWouldRoundIsInexact) {
  EXPECT_FALSE(is_exact("%a = OpFSub %float %big %big %r = OpFAdd %float %a %f1"));
  EXPECT_TRUE(is_exact("%a = OpFSub %float %f3 %f3 %r = OpFAdd %float %a %f1"));
}

TEST(Exactness, TheSignOfAZeroIsOpenAfterCancellation) {
  EXPECT_FALSE(is_exact("%r = OpFSub %float %f3 %f3"));
  EXPECT_TRUE(is_exact("%r = OpFMul %float %f0 %f3"));
}

TEST(Exactness, RelaxedPrecisionKeepsOnlyWhatAHalfHolds) {
  const std::string relaxed = "OpDecorate %r RelaxedPrecision";
  EXPECT_TRUE(is_exact("%r = OpFAdd %float %f3 %half", relaxed));
  EXPECT_FALSE(is_exact("%r = OpFMul %float %f4097 %f1", relaxed));
  EXPECT_FALSE(is_exact("%a = OpIAdd %uint %minus1 %u0 %b = OpBitwiseAnd %uint %a %u1 %r = OpConvertUToF %float %b",
                        "OpDecorate %a RelaxedPrecision"));
}

TEST(Exactness, AClearDecisionOnAnInexactValueIsExact) {
  const std::string third = "%a = OpFDiv %float %f1 %f3 ";
  EXPECT_TRUE(is_exact(third + "%c = OpFOrdLessThan %bool %a %half %r = OpSelect %float %c %f1 %f2"));
  EXPECT_TRUE(is_exact(third + "%r = OpExtInst %float %glsl FMax %a %f1"));
  EXPECT_FALSE(is_exact(third + "%b = OpFMul %float %a %f3 %r = OpExtInst %float %glsl Floor %b"));
}

TEST(Exactness, ABranchOnAnInexactValueTaintsWhatWasNotWrittenToo) {
  const Outcome outcome = run_formula(R"(%a = OpFDiv %float %f3 %f3 %c = OpFOrdEqual %bool %a %f1
                                         OpSelectionMerge %end None OpBranchConditional %c %end %else
                                         %else = OpLabel OpStore %out1 %u1 OpBranch %end
                                         %end = OpLabel %r = OpCopyObject %float %f1)");
  EXPECT_EQ(certainty_of_word(outcome, 1), Certainty::Inexact);
}

Certainty after_atomics(const std::string& body) {
  return certainty_of_word(SmallShader{.body = body, .local_size = 4}.run(), 0);
}

TEST(Exactness, AtomicsAreExactIfTheyCommute) {
  const std::string add = "%a = OpAtomicIAdd %uint %out0 %u1 %u0 %me ";
  EXPECT_EQ(
      exact_words(SmallShader{.body = add + "%b = OpAtomicIDecrement %uint %out0 %u1 %u0", .local_size = 4}.run(), 1),
      Words{2});
  EXPECT_EQ(after_atomics("OpAtomicStore %out0 %u1 %u0 %u3"), Certainty::Exact);
  EXPECT_EQ(after_atomics("OpAtomicStore %out0 %u1 %u0 %me"), Certainty::Inexact);
  EXPECT_EQ(after_atomics(add + "%b = OpAtomicUMax %uint %out0 %u1 %u0 %u3"), Certainty::Inexact);
  EXPECT_EQ(after_atomics("%a = OpAtomicIIncrement %uint %out1 %u1 %u0 %b = OpIMul %uint %a %me "
                          "%c = OpAtomicIAdd %uint %out0 %u1 %u0 %b"),
            Certainty::Inexact);
}

TEST(Exactness, AVertexThatCountsItselfIsInexact) {
  const Module module(assemble(R"(; Version: 1.3
    OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main"
    OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
    %void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0 %block = OpTypeStruct %uint
    %pointer = OpTypePointer StorageBuffer %block %buffer = OpVariable %pointer StorageBuffer
    %word_pointer = OpTypePointer StorageBuffer %uint %zero = OpConstant %uint 0 %one = OpConstant %uint 1
    %main = OpFunction %void None %action %start = OpLabel %count = OpAccessChain %word_pointer %buffer %zero
    %old = OpAtomicIIncrement %uint %count %one %zero OpReturn OpFunctionEnd)",
                               "the test shader"));
  const Outcome outcome = interpret(module, {.vertex_count = 1, .buffers = {{Slot(), Bytes(4)}}});
  EXPECT_EQ(certainty_of_word(outcome, 0), Certainty::Inexact);
}

TEST(Exactness, InterpolationIsExactOnlyBetweenEqualCorners) {
  const SmallShader shader{.body = "%a = OpLoad %v4 %in OpStore %colour %a",
                           .globals = "%in = OpVariable %coord_pointer Input",
                           .annotations = "OpDecorate %in Location 1",
                           .interface = "%in",
                           .is_fragment = true};
  constexpr Word kOne = 0x3f800000;
  const Outcome outcome = shader.run({.size = 2, .locations = {{1, {{kOne, 0}, {kOne, kOne}, {kOne, 0}}}}});
  EXPECT_EQ(exact_words(outcome, 1), Words{kOne});
  EXPECT_EQ(certainty_of_word(outcome, 5), Certainty::Inexact);
  EXPECT_EQ(float_at(outcome, 5), 0.375);
}

TEST(Exactness, OnlyAFineDerivativeIsExactWhereTheRowsDiffer) {
  const Outcome outcome = SmallShader{.body = R"(%p = OpFMul %float %x %y
                                                 %fine = OpDPdxFine %float %p
                                                 %any = OpDPdx %float %p
                                                 %even = OpFwidth %float %y
                                                 %c = OpCompositeConstruct %v4 %fine %even %any %f0
                                                 OpStore %colour %c)",
                                      .is_fragment = true}
                              .run({.size = 1});
  EXPECT_EQ(exact_words(outcome, 2), (Words{0x3f000000, 0x3f800000}));
  EXPECT_EQ(certainty_of_word(outcome, 2), Certainty::Inexact);
}

}  // namespace
}  // namespace morph::run::semantics
