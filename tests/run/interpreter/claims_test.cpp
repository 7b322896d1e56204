#include "run/interpreter/small_shader.h"

namespace morph::run::semantics {
namespace {

// Block 10 is never entered, and block 11 is. %22 and %23 agree in the first invocation alone.
Outcome run_with_claims(const Claims& claims) {
  const SmallShader shader{.body = R"(OpSelectionMerge %11 None OpBranchConditional %true %11 %10
                                      %10 = OpLabel OpBranch %11
                                      %11 = OpLabel
                                      %20 = OpPhi %uint %me %start %u4 %10
                                      %21 = OpPhi %uint %me %start %u3 %10
                                      %22 = OpCopyObject %uint %me
                                      %23 = OpIAdd %uint %22 %22
                                      %24 = OpCompositeConstruct %uv2 %23 %22
                                      %25 = OpLoad %uint %local)",
                           .globals =
                               "%uv2 = OpTypeVector %uint 2 %30 = OpConstant %int 1 %31 = OpConstant %uint 1 "
                               "%32 = OpConstant %uint 7",
                           .local_size = 2};
  return shader.run(SmallShader::plain_inputs(), {.claims = &claims});
}

TEST(Claims, TrueOnesPass) {
  const Claims claims{.dead_blocks = {10},
                      .synonyms = {{{20}, {21}}, {{24, {1}}, {22}}, {{31}, {30}}},
                      .equations = {{22, spv::OpISub, {22, 25}}, {23, spv::OpIAdd, {20, 21}}}};
  EXPECT_EQ(run_with_claims(claims).reason, "");
}

TEST(Claims, ADeadBlockThatIsEnteredIsCaught) {
  EXPECT_TRUE(stops_with(run_with_claims({.dead_blocks = {11, 10}}), Status::BrokenFact, "block %11"));
}

TEST(Claims, FalseSynonymsAreCaught) {
  EXPECT_TRUE(stops_with(run_with_claims({.synonyms = {{{23}, {22}}}}), Status::BrokenFact, "0x2 and 0x1"));
  EXPECT_TRUE(stops_with(run_with_claims({.synonyms = {{{24, {0}}, {22}}}}), Status::BrokenFact, "%24"));
  EXPECT_TRUE(stops_with(run_with_claims({.synonyms = {{{20}, {31}}}}), Status::BrokenFact, "%20"));
  EXPECT_TRUE(stops_with(run_with_claims({.synonyms = {{{32}, {30}}}}), Status::BrokenFact, "%32"));
  EXPECT_TRUE(stops_with(run_with_claims({.synonyms = {{{24}, {22}}}}), Status::BrokenFact, "shape"));
}

TEST(Claims, AFalseEquationIsCaught) {
  EXPECT_TRUE(
      stops_with(run_with_claims({.equations = {{23, spv::OpSNegate, {22}}}}), Status::BrokenFact, "OpSNegate"));
}

TEST(Claims, AValueThatIsNotFixedIsCaught) {
  EXPECT_EQ(run_with_claims({.fixed_values = {{32, 7}}}).reason, "");
  EXPECT_TRUE(
      stops_with(run_with_claims({.fixed_values = {{22, 0}}}), Status::BrokenFact, "fixed at 0x0, but holds 0x1"));
}

TEST(Claims, UndefinedValuesAndDeletedIdsAreNotCompared) {
  EXPECT_EQ(run_with_claims({.dead_blocks = {9000}, .synonyms = {{{25}, {32}}, {{22}, {9001}}, {{9002}, {22}}}}).reason,
            "");
}

}  // namespace
}  // namespace morph::run::semantics
