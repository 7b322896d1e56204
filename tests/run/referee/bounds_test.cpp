#include <fmt/format.h>

#include "run/interpreter/small_shader.h"
#include "run/referee/referee_test.h"

namespace morph::run {
namespace {

class Bounds : public Referee {
 protected:
  static Module formula(const std::string& text) {
    return compute("float x = f[me + 4], y = f[me + 8], z = f[me + 12]; f[me] = " + text + ";");
  }
};

TEST_F(Bounds, AReportGivesTheRangeTheValueAndTheDistance) {
  const Comparison comparison = judged(formula("sin(x * 0.0 + 1.5)"), formula("cos(x * 0.0 + 1.5)"));
  EXPECT_TRUE(comparison.first_value.starts_with("0.997006")) << comparison.first_value;
  EXPECT_TRUE(comparison.second_value.ends_with("which is out by 0.926")) << comparison.second_value;
  ASSERT_EQ(comparison.differences.size(), 4U);
  const Range allowed = comparison.differences[0].allowed.value_or(Range());
  EXPECT_NEAR(allowed.high - allowed.low, 2 * 0x1p-11, 1e-6);
}

TEST_F(Bounds, EveryFunctionHasThemAndTheyAreTight) {
  for (const char* call : {"x / y",
                           "sqrt(x)",
                           "inversesqrt(x)",
                           "exp(x)",
                           "log(x + 2.0)",
                           "pow(x, y)",
                           "cos(x)",
                           "tan(x)",
                           "asin(x * 0.9)",
                           "acos(x * 0.9)",
                           "atan(x)",
                           "atan(x, y)",
                           "sinh(x)",
                           "cosh(x)",
                           "tanh(x)",
                           "asinh(x)",
                           "acosh(x + 2.0)",
                           "atanh(x * 0.9)",
                           "smoothstep(0.0, 1.1, x)",
                           "normalize(vec2(x, y)).x",
                           "radians(x)",
                           "inverse(mat2(x + 2.0, y, z, 3.0))[0][0]"}) {
    const Style style{.floats = Values::Positive};
    EXPECT_TRUE(is_seen(formula(call), formula(fmt::format("{} * 1.02", call)), style)) << call;
    EXPECT_FALSE(is_seen(formula(call), formula(fmt::format("{} * 1.0000001", call)), style)) << call;
  }
}

TEST_F(Bounds, TheySurviveRegroupingOnWideValues) {
  const std::vector<std::pair<std::string, std::string>> forms = {
      {"(x + y) + z", "x + (y + z)"},
      {"((x * 1000.0 - x * 1000.0) + y) + z", "((x * 1000.0 + y) + z) - x * 1000.0"},
      {"(x - y) * z", "x * z - y * z"},
      {"(x - y) * (x + y)", "x * x - y * y"},
      {"x / y / z", "x * (1.0 / (y * z))"},
      {"mix(x, y, z)", "x + (y - x) * z"}};
  for (const auto& [first, second] : forms) {
    const Module good = formula(first);
    const Module regrouped = formula(second);
    for (uint32_t number = 0; number < 20; ++number) {
      EXPECT_EQ(judged(good, regrouped, {.number = number, .floats = Values::Wide}).different_bytes, 0U) << first;
    }
  }
}

TEST_F(Bounds, ALongSumMayStartFromItsLargestTerm) {
  const auto summing = [](const std::string& first, const std::string& last) {
    return compute("float sum = " + first + "; for (int i = 0; i < 200; ++i) sum += f[me + 4] * 1e-4; f[me] = sum + " +
                   last + ";");
  };
  EXPECT_FALSE(is_seen(summing("0.0", "1.0"), summing("1.0", "0.0")));
  EXPECT_TRUE(is_seen(summing("0.0", "1.0"), summing("1.001", "0.0")));
}

TEST_F(Bounds, APowerOfZeroMayBeThatOfTheLeastNormalNumber) {
  EXPECT_FALSE(is_seen(formula("pow(x - x, 0.8)"), formula("exp2(-127.0 * 0.8)")));
  EXPECT_TRUE(is_seen(formula("pow(x - x, 0.8)"), formula("1e-20")));
}

TEST_F(Bounds, AVariantThatTakesAFloatsBitsApartExcusesNothing) {
  const Module original = formula("x / 3.0");
  const Inputs inputs = make_inputs(original);
  const Outcome expected = interpret(original, inputs);
  const Outcome variant = interpret(formula("intBitsToFloat(floatBitsToInt(x / 3.0) + me - me)"), inputs);
  EXPECT_EQ(compare(expected, variant, inputs, Strictness::AsCertain).detail, "");
  EXPECT_EQ(
      compare(expected, interpret(formula("x / 4.0"), inputs), inputs, Strictness::Refines, &variant).different_bytes,
      16U);
}

TEST_F(Bounds, AZeroWithAnOpenSignIsStillAZero) {
  EXPECT_TRUE(is_seen(formula("x - x"), formula("2.0")));
  EXPECT_FALSE(is_seen(formula("x - x"), formula("-0.0 * abs(x)")));
}

TEST_F(Bounds, AnOutputWithNoBoundsOfItsOwnIsHeldToTheOriginals) {
  EXPECT_TRUE(is_seen(formula("x / 3.0"), formula("x / (y - y)")));
}

TEST_F(Bounds, RelaxedPrecisionAllowsHalfsAndNoMore) {
  const auto relaxed = [](const std::string& factor) {
    return compute("mediump float x = f[me + 4]; mediump float y = x * 0.1; f[me] = y; f[me] *= " + factor + ";");
  };
  EXPECT_FALSE(is_seen(relaxed("1.0"), relaxed("1.001")));
  EXPECT_TRUE(is_seen(relaxed("1.0"), relaxed("1.05")));
}

TEST_F(Bounds, ASampleNearAnEdgeIsOneOfItsTexels) {
  const Module module = compile("frag", R"(layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 c;
                                           void main() { c = texture(t, vec2(0.5, 0.0625)); })");
  const Inputs inputs = make_inputs(module, {.size = 1});
  const Range range = interpret(module, inputs).outputs.at(0).ranges.at(0);
  for (const size_t column : {3U, 4U}) {
    const auto red = std::bit_cast<float>(
        unpack_texel(spv::ImageFormatRgba32f, std::span(inputs.images.at({}).texels).subspan(column * 16))[0]);
    EXPECT_TRUE(range.low <= red && red <= range.high) << column;
  }
}

TEST_F(Bounds, ANormalisedTexelMayBeOneCodeOut) {
  const auto writing = [](const std::string& red) {
    return compute("imageStore(picture, ivec2(me), vec4(" + red + "));",
                   "layout(binding = 4, rgba8) uniform image2D picture;");
  };
  EXPECT_FALSE(is_seen(writing("100.4 / 255.0"), writing("100.6 / 255.0")));
  EXPECT_TRUE(is_seen(writing("100.4 / 255.0"), writing("103.5 / 255.0")));
}

TEST_F(Bounds, LevelsBiasAndGradientsChooseAMipLevel) {
  const auto sampling = [](const std::string& call) {
    return compile("frag", R"(layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 c;
                              void main() { vec2 at = gl_FragCoord.xy / 8.0; c = )" +
                               call + "; }");
  };
  const Style style{.has_mip_chains = true};
  const Module second = sampling("textureLod(t, at, 2.0)");
  for (const char* same : {"texture(t, at, 2.0)", "textureGrad(t, at, vec2(0.5, 0), vec2(0))"}) {
    EXPECT_EQ(judged(sampling(same), second, style).coverage.exact_bytes, 256U) << same;
    EXPECT_FALSE(is_seen(sampling(same), second, style)) << same;
    EXPECT_TRUE(is_seen(sampling(same), sampling("texture(t, at)"), style)) << same;
  }
}

// Stores the float %r under these execution modes and decorations.
Outcome controlled(const std::string& body, const std::string& annotations) {
  return semantics::SmallShader{.body = body + " %p = OpAccessChain %float_pointer %floats %u0 OpStore %p %r",
                                .globals =
                                    "%big = OpConstant %float 0x1p30 %tiny = OpConstant %float 0x1p-126 "
                                    "%one = OpTypeStruct %float %one_pointer = OpTypePointer StorageBuffer %one "
                                    "%float_pointer = OpTypePointer StorageBuffer %float "
                                    "%floats = OpVariable %one_pointer StorageBuffer",
                                .annotations = annotations +
                                               " OpDecorate %one Block OpMemberDecorate %one 0 Offset 0 "
                                               "OpDecorate %floats DescriptorSet 0 OpDecorate %floats Binding 0"}
      .run();
}

TEST(FloatControls, NoContractionForbidsRegrouping) {
  const std::string body = "%a = OpFSub %float %big %big %r = OpFAdd %float %a %f1";
  EXPECT_EQ(semantics::exact_words(controlled(body, "OpDecorate %a NoContraction OpDecorate %r NoContraction"), 1),
            Words{0x3f800000});
  EXPECT_EQ(semantics::certainty_of_word(controlled(body, ""), 0), Certainty::Inexact);
}

TEST(FloatControls, ARoundingModePinsDownAPreciseResult) {
  const auto in_mode = [](const std::string& mode) {
    return controlled("%r = OpFMul %float %tenth %f3", mode + " OpDecorate %r NoContraction");
  };
  EXPECT_EQ(semantics::exact_words(in_mode("OpExecutionMode %main RoundingModeRTE 32"), 1), Words{0x3e99999a});
  EXPECT_EQ(semantics::exact_words(in_mode("OpExecutionMode %main RoundingModeRTZ 32"), 1), Words{0x3e999999});
  EXPECT_EQ(semantics::certainty_of_word(in_mode(""), 0), Certainty::Inexact);
}

TEST(FloatControls, SignedZerosAndDenormalsAreKeptOnRequest) {
  const std::string negate = "%r = OpFNegate %float %f0";
  EXPECT_EQ(semantics::exact_words(controlled(negate, "OpExecutionMode %main SignedZeroInfNanPreserve 32"), 1),
            Words{0x80000000});
  EXPECT_EQ(semantics::certainty_of_word(controlled(negate, ""), 0), Certainty::Inexact);
  const auto halved = [](const std::string& mode) {
    return controlled("%r = OpFMul %float %tiny %half",
                      "OpExecutionMode %main " + mode + " 32 OpDecorate %r NoContraction");
  };
  EXPECT_EQ(semantics::exact_words(halved("DenormPreserve"), 1), Words{0x00400000});
  EXPECT_EQ(halved("DenormFlushToZero").outputs.at(0).ranges.at(0).high, 0);
}

}  // namespace
}  // namespace morph::run
