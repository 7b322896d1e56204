#include <algorithm>
#include <array>
#include <bit>

#include "run/inputs/make_inputs.h"
#include "run/interpreter/small_shader.h"
#include "spirv/module_file.h"
#include "support/places.h"

namespace morph::run::semantics {
namespace {

TEST(Interpreter, EveryBundledShaderIsDefinedAndExact) {
  for (const Path& path : morph::test::bundled_shaders()) {
    const Module module(read_module_file(path));
    Inputs inputs = make_inputs(module, {.size = 4});
    if (path.stem().extension() == ".frag") {
      const auto reals = std::bit_cast<std::array<uint8_t, 16>>(std::array{0.0F, 1.0F, 2.0F, 32.0F});
      const auto ints = std::bit_cast<std::array<uint8_t, 16>>(std::array{0, 1, 2, 7});
      inputs.buffers[{0, 0}].assign(reals.begin(), reals.end());
      inputs.buffers[{0, 1}].assign(ints.begin(), ints.end());
    }
    const Outcome outcome = interpret(module, inputs);
    ASSERT_FALSE(outcome.outputs.empty()) << path << outcome.reason;
    for (const Output& output : outcome.outputs) {
      // A ray need not make every call.
      EXPECT_TRUE(output.certainty.at(0) == Certainty::Exact || outcome.trace.is_modelled) << path;
      EXPECT_NE(std::ranges::count(output.certainty, Certainty::Exact), 0) << path;
      for (size_t byte = 0; byte < output.bytes.size(); ++byte) {
        // Where made-up memories hold each other's addresses, those are the device's to choose.
        if (output.certainty[byte] != Certainty::Inexact || output.causes[byte] == Cause::Untouched) continue;
        ASSERT_TRUE(module.has_capability(spv::CapabilityRayQueryKHR) && output.causes[byte] == Cause::Rounding)
            << path;
      }
    }
  }
}

TEST(Interpreter, IntegerInstructions) {
  const std::vector<std::pair<std::string, Word>> cases = {
      {"%r = OpShiftRightArithmetic %uint %minus1 %u3", 0xffffffff},
      {"%r = OpBitFieldSExtract %uint %u4 %u1 %u2", 0xfffffffe},
      {"%r = OpBitFieldInsert %uint %minus1 %u2 %u4 %u4", 0xffffff2f},
      {"%r = OpBitReverse %uint %u2", 0x40000000},
      {"%r = OpExtInst %uint %glsl FindSMsb %minus1", 0xffffffff},
      {"%r = OpExtInst %uint %glsl SClamp %u4 %minus1 %u2", 2},
      {"%p = OpIAddCarry %pair %minus1 %u3 %r = OpCompositeExtract %uint %p 1", 1},
      {"%p = OpISubBorrow %pair %u2 %u3 %r = OpCompositeExtract %uint %p 1", 1},
      {"%p = OpUMulExtended %pair %minus1 %u4 %r = OpCompositeExtract %uint %p 1", 3},
      {"%p = OpSMulExtended %pair %minus1 %u4 %r = OpCompositeExtract %uint %p 1", 0xffffffff},
      {"%b = OpUConvert %byte %minus1 %c = OpIAdd %byte %b %b %r = OpSConvert %uint %c", 0xfffffffe},
      {"%v = OpCompositeConstruct %uv2 %u1 %u2 %w = OpBitcast %long %v %h = OpShiftRightLogical %long %w %u32 "
       "%r = OpUConvert %uint %h",
       2},
      {"%v = OpCompositeConstruct %v2 %f1 %f2 %r = OpExtInst %uint %glsl PackHalf2x16 %v", 0x40003c00},
  };
  for (const auto& [body, expected] : cases) {
    const SmallShader shader{body + " OpStore %out0 %r",
                             "%pair = OpTypeStruct %uint %uint %byte = OpTypeInt 8 0 %long = OpTypeInt 64 0 "
                             "%uv2 = OpTypeVector %uint 2"};
    EXPECT_EQ(exact_words(shader.run(), 1), Words{expected}) << body;
  }
}

TEST(Interpreter, FloatInstructions) {
  // The matrix has the columns (1, 2) and (3, 0).
  const std::string operands =
      "%a = OpCompositeConstruct %v2 %f1 %f2 %b = OpCompositeConstruct %v2 %f3 %f0 "
      "%m = OpCompositeConstruct %m2 %a %b ";
  const std::vector<std::pair<std::string, std::array<float, 2>>> cases = {
      {"%r = OpMatrixTimesVector %v2 %m %a", {7, 2}},
      {"%r = OpVectorTimesMatrix %v2 %a %m", {5, 3}},
      {"%t = OpTranspose %m2 %m %p = OpMatrixTimesMatrix %m2 %m %t %r = OpCompositeExtract %v2 %p 1", {2, 4}},
      {"%i = OpExtInst %m2 %glsl MatrixInverse %m %r = OpCompositeExtract %v2 %i 1", {0.5F, -1.0F / 6}},
      {"%r = OpExtInst %v2 %glsl Reflect %a %b", {-17, 2}},
      {"%r = OpExtInst %v2 %glsl Normalize %b", {1, 0}},
      {"%r = OpExtInst %v2 %glsl Pow %a %b", {1, 1}},
      {"%s = OpExtInst %parts %glsl FrexpStruct %b %r = OpCompositeExtract %v2 %s 0", {0.75, 0}},
      {"%t = OpVectorTimesScalar %v2 %a %tenth %h = OpFConvert %h2 %t %r = OpFConvert %v2 %h",
       {0x1.998p-4F, 0x1.998p-3F}},
  };
  for (const auto& [body, expected] : cases) {
    const Outcome outcome =
        SmallShader{.body = operands + body + " %c = OpCompositeConstruct %v4 %r %r OpStore %colour %c",
                    .globals =
                        "%m2 = OpTypeMatrix %v2 2 %f16 = OpTypeFloat 16 %h2 = OpTypeVector %f16 2 "
                        "%iv2 = OpTypeVector %int 2 %parts = OpTypeStruct %v2 %iv2",
                    .is_fragment = true}
            .run();
    EXPECT_EQ((std::array{float_at(outcome, 0), float_at(outcome, 1)}), expected) << body;
  }
}

TEST(Interpreter, PhisTakeTheirValuesAtOnce) {
  const SmallShader shader{R"(OpBranch %loop
                              %loop = OpLabel
                              %a = OpPhi %uint %u1 %start %b %loop
                              %b = OpPhi %uint %u2 %start %a %loop
                              %again = OpIEqual %bool %a %u1
                              OpLoopMerge %end %loop None OpBranchConditional %again %loop %end
                              %end = OpLabel OpStore %out0 %a OpStore %out1 %b)"};
  EXPECT_EQ(exact_words(shader.run(), 2), (Words{2, 1}));
}

TEST(Interpreter, SwitchFallsThrough) {
  const SmallShader shader{.body = R"(OpSelectionMerge %end None OpSwitch %me %end 0 %zero 1 %one
                                      %zero = OpLabel OpBranch %one
                                      %one = OpLabel %r = OpPhi %uint %u3 %zero %u4 %start OpStore %mine %r OpBranch %end
                                      %end = OpLabel)",
                           .local_size = 3};
  EXPECT_EQ(exact_words(shader.run(), 3), (Words{3, 4, 0}));
}

TEST(Interpreter, SpecialisationsReachConstantOperations) {
  const SmallShader shader{.body = "OpStore %out0 %sum %length = OpArrayLength %uint %buffer 0 OpStore %out1 %length",
                           .globals =
                               "%k = OpSpecConstant %uint 5 %sum = OpSpecConstantOp %uint IAdd %k %u1 "
                               "%unused = OpSpecConstantOp %uint UDiv %k %u0",
                           .annotations = "OpDecorate %k SpecId 7"};
  Inputs inputs = SmallShader::plain_inputs();
  EXPECT_EQ(exact_words(shader.run(inputs), 2), (Words{6, 8}));
  inputs.specialisations[7] = 40;
  EXPECT_EQ(exact_words(shader.run(inputs), 1), Words{41});
}

TEST(Interpreter, RowMajorColumnsAreStrided) {
  const SmallShader shader{
      .body =
          "%p = OpAccessChain %column_pointer %push %u0 %u1 %a = OpLoad %v2 %p "
          "%c = OpCompositeConstruct %v4 %a %a OpStore %colour %c",
      .globals =
          "%m2 = OpTypeMatrix %v2 2 %holder = OpTypeStruct %m2 %pointer = OpTypePointer PushConstant %holder "
          "%column_pointer = OpTypePointer PushConstant %v2 %push = OpVariable %pointer PushConstant",
      .annotations =
          "OpDecorate %holder Block OpMemberDecorate %holder 0 Offset 0 OpMemberDecorate %holder 0 RowMajor "
          "OpMemberDecorate %holder 0 MatrixStride 8",
      .is_fragment = true};
  const auto bytes = std::bit_cast<std::array<uint8_t, 16>>(std::array{1.0F, 2.0F, 3.0F, 4.0F});
  const Outcome outcome = shader.run({.size = 1, .push_constants = {bytes.begin(), bytes.end()}});
  EXPECT_EQ(float_at(outcome, 0), 2);
  EXPECT_EQ(float_at(outcome, 1), 4);
}

// Invocation n goes round n + 1 times, and counts who is with it each time and at the end.
TEST(Interpreter, SubgroupsFollowIterationsAndReconvergeAtTheMerge) {
  const SmallShader shader{.body = R"(OpBranch %loop
                                      %loop = OpLabel
                                      %i = OpPhi %uint %u0 %start %next %loop
                                      %before = OpPhi %uint %u0 %start %sum %loop
                                      %present = OpGroupNonUniformIAdd %uint %u3 Reduce %u1
                                      %sum = OpIAdd %uint %before %present
                                      %next = OpIAdd %uint %i %u1
                                      %again = OpULessThan %bool %i %me
                                      OpLoopMerge %end %loop None OpBranchConditional %again %loop %end
                                      %end = OpLabel
                                      %earlier = OpGroupNonUniformIAdd %uint %u3 ExclusiveScan %u32
                                      %r = OpIAdd %uint %sum %earlier OpStore %mine %r)",
                           .local_size = 3};
  const Outcome outcome = shader.run();
  EXPECT_EQ((Words{word_at(outcome, 0), word_at(outcome, 1), word_at(outcome, 2)}), (Words{3, 37, 70}));
  EXPECT_EQ(certainty_of_word(outcome, 0), Certainty::Inexact);
}

TEST(Interpreter, ASubgroupMaximumIsExactOnlyIfEveryInvocationHasTheSameOperand) {
  const auto maximum_of = [](const std::string& operand) {
    return SmallShader{.body = "%r = OpGroupNonUniformUMax %uint %u3 Reduce " + operand + " OpStore %mine %r",
                       .local_size = 3}
        .run();
  };
  EXPECT_EQ(exact_words(maximum_of("%u4"), 3), (Words{4, 4, 4}));
  const Outcome varying = maximum_of("%me");
  EXPECT_EQ(word_at(varying, 0), 2U);
  EXPECT_EQ(certainty_of_word(varying, 0), Certainty::Inexact);
}

TEST(Interpreter, AQuadOperationDoesNotBringPixelsBeyondTheFramebufferIntoAMaximum) {
  for (const std::string start : {"", "%other = OpGroupNonUniformQuadSwap %float %u3 %x %u0"}) {
    const Outcome outcome = SmallShader{.body = start + R"(
                                            %column = OpConvertFToU %uint %x
                                            %most = OpGroupNonUniformUMax %uint %u3 Reduce %column
                                            %r = OpConvertUToF %float %most
                                            %c = OpCompositeConstruct %v4 %r %r %r %r OpStore %colour %c)",
                                        .is_fragment = true}
                                .run({.size = 1});
    EXPECT_EQ(word_at(outcome, 0), 0U) << start;
    EXPECT_EQ(certainty_of_word(outcome, 0), Certainty::Inexact) << start;
  }
}

TEST(Interpreter, TheOrderOfAtomicsIgnoresTheLengthOfPaths) {
  const std::string ticket = "%t = OpAtomicIIncrement %uint %counter %u1 %u0 OpStore %mine %t";
  const std::string counter = "%counter = OpAccessChain %word_pointer %buffer %u0 %u4 ";
  const std::string detour =
      "%first = OpIEqual %bool %me %u0 OpSelectionMerge %end None "
      "OpBranchConditional %first %then %end %then = OpLabel OpBranch %end %end = OpLabel ";
  const std::string meet = "%all = OpGroupNonUniformBallot %uv4 %u3 %true ";
  const auto tickets = [&](const std::string& body) {
    return SmallShader{.body = counter + body, .globals = "%uv4 = OpTypeVector %uint 4", .local_size = 4}
        .run()
        .outputs.at(0)
        .bytes;
  };
  EXPECT_EQ(tickets(ticket), tickets(detour + ticket));
  EXPECT_EQ(tickets(ticket), tickets(detour + meet + ticket));
}

TEST(Interpreter, ADemotedInvocationHelpsButLeavesZeros) {
  const Outcome outcome = SmallShader{.body = R"(%left = OpFOrdLessThan %bool %x %f1
                                                 OpSelectionMerge %end None OpBranchConditional %left %then %end
                                                 %then = OpLabel OpDemoteToHelperInvocation OpBranch %end
                                                 %end = OpLabel %d = OpDPdx %v4 %at OpStore %colour %d)",
                                      .is_fragment = true}
                              .run();
  EXPECT_EQ(exact_words(outcome, 5), (Words{0, 0, 0, 0, 0x3f800000}));
}

}  // namespace
}  // namespace morph::run::semantics
