#include "run/interpreter/small_shader.h"

namespace morph::run::semantics {
namespace {

testing::AssertionResult is_undefined(const SmallShader& shader, std::string_view reason_part) {
  return stops_with(shader.run(), Status::UndefinedBehaviour, reason_part);
}

std::string branch_on(const std::string& condition) {
  return "OpSelectionMerge %end None OpBranchConditional " + condition + " %end %end %end = OpLabel";
}

TEST(UndefinedBehaviour, UninitialisedReadReachesAnOutput) {
  EXPECT_TRUE(is_undefined({"%a = OpLoad %uint %local %b = OpIAdd %uint %a %u1 OpStore %out0 %b"}, "uninitialised"));
  EXPECT_TRUE(is_undefined({.body = "%a = OpLoad %uint %local %b = OpConvertUToF %float %a "
                                    "%c = OpCompositeConstruct %v4 %b %f0 %f0 %f1 OpStore %colour %c",
                            .is_fragment = true},
                           "uninitialised"));
}

TEST(UndefinedBehaviour, UninitialisedReadReachesABranchAnIndexOrADivisor) {
  const std::string read = "%a = OpLoad %uint %local ";
  EXPECT_TRUE(is_undefined({read + "%c = OpIEqual %bool %a %u1 " + branch_on("%c")}, "reaches a branch"));
  EXPECT_TRUE(is_undefined({read + "OpSelectionMerge %end None OpSwitch %a %end %end = OpLabel"}, "reaches a branch"));
  EXPECT_TRUE(is_undefined({read + "%p = OpAccessChain %word_pointer %buffer %u0 %a"}, "reaches an index"));
  EXPECT_TRUE(is_undefined({read + "%q = OpUDiv %uint %u1 %a"}, "reaches a divisor"));
}

TEST(UndefinedBehaviour, AVariableIsUninitialisedAgainAtEachCall) {
  EXPECT_TRUE(
      is_undefined({.body = "%a = OpFunctionCall %uint %f %true %b = OpFunctionCall %uint %f %false OpStore %out0 %b",
                    .globals = "%false = OpConstantFalse %bool %signature = OpTypeFunction %uint %bool",
                    .functions = R"(%f = OpFunction %uint None %signature %set = OpFunctionParameter %bool
                                            %top = OpLabel %v = OpVariable %local_pointer Function
                                            OpSelectionMerge %end None OpBranchConditional %set %then %end
                                            %then = OpLabel OpStore %v %u1 OpBranch %end
                                            %end = OpLabel %r = OpLoad %uint %v OpReturnValue %r OpFunctionEnd)"},
                   "uninitialised"));
}

TEST(UndefinedBehaviour, UndefinedValuesThatReachNothingAreHarmless) {
  const SmallShader shader{.body = R"(%a = OpLoad %uint %local
                                      %b = OpShiftLeftLogical %uint %u1 %u32
                                      %c = OpIMul %uint %a %b
                                      OpStore %local %c
                                      %pair = OpCompositeConstruct %uv2 %undef %u3
                                      %d = OpCompositeExtract %uint %pair 1
                                      %odd = OpIEqual %bool %c %u1
                                      %sure = OpLogicalOr %bool %odd %true
                                      %e = OpSelect %uint %sure %d %c
                                      OpStore %out0 %e)",
                           .globals = "%uv2 = OpTypeVector %uint 2 %undef = OpUndef %uint"};
  EXPECT_EQ(exact_words(shader.run(), 1), Words{3});
}

TEST(UndefinedBehaviour, AComponentThatWasNeverSetIsOnlyUndefined) {
  const Outcome outcome = SmallShader{.body = "%c = OpCompositeInsert %v4 %f1 %undef 0 OpStore %colour %c",
                                      .globals = "%undef = OpUndef %v4",
                                      .is_fragment = true}
                              .run();
  EXPECT_EQ(certainty_of_word(outcome, 0), Certainty::Exact);
  EXPECT_EQ(certainty_of_word(outcome, 1), Certainty::Undefined);
  EXPECT_EQ(certainty_of_word(SmallShader{.is_fragment = true}.run(), 0), Certainty::Undefined);
  EXPECT_TRUE(is_undefined({.body = "OpStore %colour %undef", .globals = "%undef = OpUndef %v4", .is_fragment = true},
                           "OpUndef reaches an output"));
}

TEST(UndefinedBehaviour, OutOfRangeIndices) {
  EXPECT_TRUE(is_undefined({"%p = OpAccessChain %word_pointer %buffer %u0 %u32"}, "index (32 for a length of 8)"));
  EXPECT_TRUE(
      is_undefined({.body = "%p = OpAccessChain %part_pointer %array %minus1",
                    .globals = "%three = OpTypeArray %uint %u3 %pointer = OpTypePointer Private %three "
                               "%part_pointer = OpTypePointer Private %uint %array = OpVariable %pointer Private"},
                   "index (-1 for a length of 3)"));
  EXPECT_TRUE(
      is_undefined({.body = "%a = OpVectorExtractDynamic %float %at %u4", .is_fragment = true}, "out-of-range index"));
}

TEST(UndefinedBehaviour, Divisions) {
  EXPECT_TRUE(is_undefined({"%7 = OpUMod %uint %u1 %me"}, "division by zero at %7 = OpUMod"));
  EXPECT_TRUE(is_undefined({"%a = OpSDiv %uint %least %minus1", "%least = OpConstant %uint 0x80000000"}, "overflow"));
}

TEST(UndefinedBehaviour, UndefinedResultsNameTheirOrigin) {
  EXPECT_TRUE(is_undefined({"%7 = OpShiftLeftLogical %uint %u1 %u32 %b = OpIAdd %uint %7 %u1 OpStore %out0 %b"},
                           "oversized shift at %7 = OpShiftLeftLogical"));
  EXPECT_TRUE(is_undefined({"%7 = OpBitFieldUExtract %uint %u1 %u1 %u32 OpStore %out0 %7"}, "bit field at %7"));
  const std::string negative = "%n = OpFNegate %float %f2 ";
  EXPECT_TRUE(is_undefined({negative + "%7 = OpConvertFToU %uint %n OpStore %out0 %7"}, "conversion at %7"));
  EXPECT_TRUE(is_undefined(
      {negative + "%7 = OpExtInst %float %glsl Pow %n %f2 %c = OpFOrdLessThan %bool %7 %f1 " + branch_on("%c")},
      "domain of %7 = Pow reaches a branch"));
}

TEST(UndefinedBehaviour, UnreachableIsReached) {
  EXPECT_TRUE(is_undefined({"OpUnreachable %rest = OpLabel"}, "OpUnreachable"));
}

constexpr const char* kSharedWord =
    "%shared_pointer = OpTypePointer Workgroup %uint %shared = OpVariable %shared_pointer Workgroup "
    "%on_workgroup = OpConstant %uint 0x108 %on_buffers = OpConstant %uint 0x48";

// The first invocation writes, and then both read.
SmallShader hand_over(const std::string& pointer, const std::string& between) {
  return {.body =
              "%first = OpIEqual %bool %me %u0 OpSelectionMerge %end None OpBranchConditional %first %then %end "
              "%then = OpLabel OpStore " +
              pointer + " %u3 OpBranch %end %end = OpLabel " + between + " %seen = OpLoad %uint " + pointer,
          .globals = kSharedWord,
          .local_size = 2};
}

TEST(UndefinedBehaviour, Races) {
  EXPECT_TRUE(is_undefined({.body = "OpStore %out0 %me", .local_size = 2}, "data race"));
  EXPECT_TRUE(is_undefined(
      {.body = "%a = OpAtomicIAdd %uint %out0 %u1 %u0 %u1 %b = OpLoad %uint %out0", .local_size = 2}, "data race"));
  EXPECT_TRUE(is_undefined(hand_over("%shared", ""), "data race"));
  EXPECT_EQ(hand_over("%shared", "OpControlBarrier %u2 %u2 %on_workgroup").run().status, Status::Result);
}

TEST(UndefinedBehaviour, ABarrierOrdersOnlyTheMemoryAndTheWorkgroupThatItCovers) {
  EXPECT_TRUE(is_undefined(hand_over("%out0", "OpControlBarrier %u2 %u2 %on_workgroup"), "data race"));
  const SmallShader fenced = hand_over("%out0", "OpControlBarrier %u2 %u2 %on_buffers");
  EXPECT_EQ(exact_words(fenced.run(), 1), Words{3});
  Inputs two_groups = SmallShader::plain_inputs();
  two_groups.groups[0] = 2;
  EXPECT_TRUE(stops_with(fenced.run(two_groups), Status::UndefinedBehaviour, "data race"));
}

TEST(UndefinedBehaviour, ARaceThatAtomicsMayPreventIsInconclusive) {
  const SmallShader shader = hand_over("%out0", "%flag = OpAtomicIAdd %uint %out1 %u1 %on_buffers %u1");
  EXPECT_TRUE(stops_with(shader.run(), Status::Inconclusive, "race"));
}

TEST(UndefinedBehaviour, BarriersInDivergentFlow) {
  const std::string split =
      "%first = OpIEqual %bool %me %u0 OpSelectionMerge %end None OpBranchConditional %first %a %b ";
  const std::string call = "OpFunctionCall %void %wait OpBranch %end ";
  SmallShader shader{.globals = kSharedWord,
                     .functions =
                         "%wait = OpFunction %void None %action %top = OpLabel "
                         "OpControlBarrier %u2 %u2 %on_workgroup OpReturn OpFunctionEnd",
                     .local_size = 2};
  shader.body = split + "%a = OpLabel %r = " + call + "%b = OpLabel OpReturn %end = OpLabel";
  EXPECT_TRUE(is_undefined(shader, "barrier in divergent flow"));
  shader.body = split + "%a = OpLabel %r = " + call + "%b = OpLabel %s = " + call + "%end = OpLabel";
  EXPECT_TRUE(is_undefined(shader, "barrier in divergent flow"));
}

TEST(UndefinedBehaviour, DerivativeAfterANeighbourIsKilled) {
  EXPECT_TRUE(is_undefined({.body = R"(%left = OpFOrdLessThan %bool %x %f1
                                       OpSelectionMerge %end None OpBranchConditional %left %kill %end
                                       %kill = OpLabel OpKill
                                       %end = OpLabel %d = OpDPdx %v4 %at OpStore %colour %d)",
                            .is_fragment = true},
                           "derivative in divergent flow"));
}

TEST(UndefinedBehaviour, ShuffleFromAnInactiveInvocation) {
  EXPECT_TRUE(
      is_undefined({.body = "%a = OpGroupNonUniformShuffle %uint %u3 %me %u4 OpStore %mine %a", .local_size = 2},
                   "inactive invocation"));
}

TEST(Inconclusive, OutOfFuel) {
  const SmallShader endless{"OpBranch %loop %loop = OpLabel OpLoopMerge %end %loop None OpBranch %loop %end = OpLabel"};
  EXPECT_TRUE(
      stops_with(endless.run(SmallShader::plain_inputs(), {.fuel = 1000}), Status::Inconclusive, "out of fuel"));
}

TEST(Inconclusive, AnInstructionThatIsLackingCountsOnlyIfItRuns) {
  const auto guarded = [](const std::string& targets) {
    return SmallShader{.body = "OpSelectionMerge %end None OpBranchConditional %true " + targets +
                               " %then = OpLabel %7 = OpReadClockKHR %long %u3 OpBranch %end %end = OpLabel",
                       .globals = "%long = OpTypeInt 64 0"};
  };
  EXPECT_TRUE(stops_with(guarded("%then %end").run(), Status::Inconclusive, "%7 = OpReadClockKHR"));
  EXPECT_EQ(guarded("%end %then").run().status, Status::Result);
}

TEST(Inconclusive, AFaultInAPixelBeyondTheFramebuffer) {
  const auto run_at_size = [](const std::string& start, uint32_t size) {
    return SmallShader{.body = start +
                               " %column = OpConvertFToU %uint %x %left = OpISub %uint %u1 %column "
                               "%q = OpUDiv %uint %u1 %left OpStore %colour %at",
                       .is_fragment = true}
        .run({.size = size});
  };
  const std::string swap = "%other = OpGroupNonUniformQuadSwap %float %u3 %x %u0";
  EXPECT_EQ(run_at_size("", 1).status, Status::Result);
  EXPECT_TRUE(stops_with(run_at_size(swap, 1), Status::Inconclusive, "beyond the framebuffer stops: division by zero"));
  EXPECT_TRUE(stops_with(run_at_size(swap, 2), Status::UndefinedBehaviour, "division by zero"));
}

TEST(Inconclusive, MissingInputs) {
  EXPECT_TRUE(stops_with(SmallShader{"OpStore %out0 %u1"}.run({}), Status::Inconclusive, "inputs lack"));
  EXPECT_TRUE(stops_with(SmallShader{}.run({.entry_point = "other"}), Status::Inconclusive, "entry point"));
}

}  // namespace
}  // namespace morph::run::semantics
