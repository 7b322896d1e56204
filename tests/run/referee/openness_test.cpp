#include "run/referee/referee_test.h"
#include "run/subject.h"

namespace morph::run {
namespace {

using Openness = Referee;

TEST_F(Openness, AnAppendLeavesOnlyItsListOpen) {
  for (const char* append :
       {"list[atomicAdd(count, 1)] = me;", "int at = atomicAdd(count, 1); if (at < 9) list[at] = me;"}) {
    const Outcome outcome = run_plainly(compute(append + std::string("other[me] = me; n[me] = list[100];")));
    EXPECT_EQ(cause_at(outcome, 3, 0), Cause::None) << append;
    EXPECT_EQ(cause_at(outcome, 2, 1), Cause::None) << append;
    EXPECT_EQ(cause_at(outcome, 0, 1), Cause::Order) << append;
    EXPECT_EQ(outcome.outputs.at(3).certainty.at(400), Certainty::Inexact) << append;
  }
}

TEST_F(Openness, AnInexactBranchOpensWhatEitherSideWrites) {
  const Outcome outcome = run_plainly(compute(R"(
      int a = 1, b = 2, c = 3, turns = 0;
      if (f[me] / 3.0 * 3.0 == f[me]) a = 4; else set(b);
      while (float(turns) / 3.0 * 3.0 < 2.0) ++turns;
      n[0] = a; n[1] = b; n[2] = c; n[3] = turns;)",
                                              "void set(out int to) { to = 5; }", 1));
  EXPECT_EQ(cause_at(outcome, 0, 0), Cause::Threshold);
  EXPECT_EQ(cause_at(outcome, 0, 1), Cause::Threshold);
  EXPECT_EQ(cause_at(outcome, 0, 2), Cause::None);
  EXPECT_EQ(cause_at(outcome, 0, 3), Cause::Threshold);
}

TEST_F(Openness, AnInexactReturnOpensAllThatFollows) {
  const Outcome outcome =
      run_plainly(compute("other[me] = 1; if (f[me] / 3.0 * 3.0 > f[me] + 1e-9) return; n[me] = 2;"));
  EXPECT_EQ(cause_at(outcome, 2, 0), Cause::None);
  EXPECT_EQ(outcome.outputs.at(0).certainty.at(0), Certainty::Inexact);
}

TEST_F(Openness, AnAtomicsResultIsExactUnlessItHasARival) {
  EXPECT_EQ(cause_at(run_plainly(compute("n[me] = atomicAdd(other[me], 1);")), 0, 0), Cause::None);
  // The first invocation to run has a rival too.
  EXPECT_EQ(cause_at(run_plainly(compute("n[me] = atomicAdd(other[me / 2], 1);")), 0, 0), Cause::Order);
}

TEST_F(Openness, ScansAndShufflesFollowTheDevicesSubgroups) {
  const Module module = compute("n[me] = subgroupExclusiveAdd(me); other[me] = subgroupShuffleXor(me, 1u);",
                                "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                                "#extension GL_KHR_shader_subgroup_shuffle : require",
                                8);
  EXPECT_EQ(cause_at(run_plainly(module), 0, 6), Cause::Subgroup);
  for (const auto& [size, sum] : {std::pair(4U, 9), {8U, 15}, {128U, 15}}) {
    const Outcome outcome = run_plainly(module, {.device = {size}});
    EXPECT_EQ(cause_at(outcome, 0, 6), Cause::None);
    EXPECT_EQ(cause_at(outcome, 2, 6), Cause::None);
    EXPECT_EQ(outcome.outputs.at(0).bytes.at(24), sum);
  }
}

TEST_F(Openness, ASideEffectIsOpenIfShadingTwiceWouldChangeIt) {
  const auto effect = [](const std::string& statement) {
    return cause_at(run_plainly(compile("frag", R"(layout(binding = 0) buffer N { int n[]; };
        void main() { int me = int(gl_FragCoord.y) * 4 + int(gl_FragCoord.x); )" +
                                                    statement + " }")),
                    0, 0);
  };
  EXPECT_EQ(effect("n[me] = me;"), Cause::None);
  EXPECT_EQ(effect("n[me] = me; n[me] += 1;"), Cause::None);
  EXPECT_EQ(effect("atomicMax(n[0], me);"), Cause::None);
  EXPECT_EQ(effect("n[me] += 1;"), Cause::Repetition);
  EXPECT_EQ(effect("atomicAdd(n[0], 1);"), Cause::Repetition);
  EXPECT_EQ(effect("n[me] = atomicExchange(n[me + 16], 1);"), Cause::Repetition);
}

TEST_F(Openness, UntouchedBytesAreCheckedButNotCounted) {
  const Module good = compute("n[me] = 1;");
  EXPECT_EQ(judged(good, good).coverage.compared_bytes(), 16U);
  EXPECT_TRUE(is_seen(good, compute("n[me] = 1; other[me + 9] = -1;")));
  const Module open = compute("n[me] = atomicExchange(count, me);");
  EXPECT_EQ(judged(open, open).detail, "no output can be compared: the order of atomics");
}

TEST_F(Openness, EveryBuiltInOutputIsCompared) {
  const auto writing = [](const std::string& stage, const std::string& output, const std::string& value) {
    return compile(stage, "#extension GL_ARB_shader_viewport_layer_array : enable\nvoid main() { " + output + " = " +
                              value + "; }");
  };
  for (const auto& [stage, output] : {std::pair("frag", "gl_FragDepth"),
                                      {"frag", "gl_SampleMask[0]"},
                                      {"vert", "gl_PointSize"},
                                      {"vert", "gl_ClipDistance[5]"},
                                      {"vert", "gl_CullDistance[0]"},
                                      {"vert", "gl_Layer"}}) {
    EXPECT_TRUE(is_seen(writing(stage, output, "1"), writing(stage, output, "3"))) << output;
  }
}

TEST_F(Openness, AValueIsShownInItsDeclaredType) {
  EXPECT_EQ(judged(compute("n[me] = 0x3ffffffe;"), compute("n[me] = -2;")).detail,
            "buffer at set 0, binding 0, byte 0: 1073741822 (0x3ffffffe) against -2 (0xfffffffe)");
}

TEST_F(Openness, AVariantMayLeaveNoMoreOpenThanItsOriginal) {
  const auto agrees = [](const std::string& original, const std::string& variant) {
    const Module first = compute("float x = f[me + 4]; f[me] = " + original + ";");
    const Module second = compute("float x = f[me + 4], big = f[9] * 0.0 + 64.0; f[me] = " + variant + ";");
    const Inputs inputs = make_inputs(first);
    EXPECT_EQ(compare(interpret(first, inputs), interpret(second, inputs), inputs, Strictness::DefinedBytes).detail,
              "");
    return compare(interpret(first, inputs), interpret(second, inputs), inputs, Strictness::AsCertain).detail.empty();
  };
  EXPECT_TRUE(agrees("x / 3.0", "x / 3.0 * (big / 64.0)"));
  EXPECT_FALSE(agrees("x", "x * sqrt(big / 64.0)"));
  EXPECT_FALSE(agrees("x / 3.0", "x / 3.0 + (big - big)"));
}

TEST_F(Referee, AVariantMayTakeAFloatApartOnItsWayToABranch) {
  const auto branching_on = [](const std::string& value) {
    return compute("float x = f[me] * 0.1; uint bits = floatBitsToUint(x); if (" + value +
                   " > 9.0) other[me] = 1; n[me] = 2;");
  };
  const Module original = branching_on("x");
  const Inputs inputs = make_inputs(original);
  const Original variant =
      make_original("variant", branching_on("uintBitsToFloat(bits & 0xffffu | bits & ~0xffffu)").words());
  EXPECT_EQ(judge_variant(variant.state, inputs, interpret(original, inputs)).verdict, Comparison::Verdict::Same);
}

TEST_F(Referee, AVariantMayTakeAFloatApartOnItsWayToASelect) {
  const auto selecting_on = [](const std::string& value) {
    return compute("float x = f[me] * 0.1; uint bits = floatBitsToUint(x); f[me] = " + value + " > 9.0 ? 1.0 : 2.0;");
  };
  const Module original = selecting_on("x");
  const Inputs inputs = make_inputs(original);
  const Original variant =
      make_original("variant", selecting_on("uintBitsToFloat(bits & 0xffffu | bits & ~0xffffu)").words());
  EXPECT_EQ(judge_variant(variant.state, inputs, interpret(original, inputs)).verdict, Comparison::Verdict::Same);
}

}  // namespace
}  // namespace morph::run
