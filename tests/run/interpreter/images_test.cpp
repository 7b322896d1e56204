#include <array>
#include <bit>

#include "run/images/texel.h"
#include "run/interpreter/small_shader.h"

namespace morph::run::semantics {
namespace {

constexpr Slot kPicture = {0, 1};

// Texel n holds n + 1 in red.
Image counting_image(uint32_t side, uint32_t depth) {
  Image image{spv::ImageFormatR32f, side, side, depth, Bytes(size_t{4} * side * side * depth)};
  for (size_t texel = 0; texel * 4 < image.texels.size(); ++texel) {
    pack_texel(image.format, {std::bit_cast<Word>(static_cast<float>(texel + 1))},
               std::span(image.texels).subspan(texel * 4));
  }
  return image;
}

// Gives %r as the colour of one pixel. %quarter is the centre of the first texel.
Outcome look_up(const std::string& body, Sampler sampler = {}, const std::string& dim = "2D") {
  const SmallShader shader{
      .body = "%s = OpLoad %sampled %picture " + body + " OpStore %colour %r",
      .globals = "%image = OpTypeImage %float " + dim +
                 " 0 0 0 1 Unknown %sampled = OpTypeSampledImage %image "
                 "%pointer = OpTypePointer UniformConstant %sampled %picture = OpVariable %pointer UniformConstant "
                 "%v3 = OpTypeVector %float 3 %uv2 = OpTypeVector %uint 2 %fourth = OpConstant %float 0.25 "
                 "%quarter = OpConstantComposite %v2 %fourth %fourth %middle = OpConstantComposite %v2 %half %half "
                 "%beyond = OpConstantComposite %uv2 %u2 %u1",
      .annotations = "OpDecorate %picture DescriptorSet 0 OpDecorate %picture Binding 1",
      .is_fragment = true};
  return shader.run(
      {.size = 1, .images = {{kPicture, counting_image(2, dim == "Cube" ? 6 : 1)}}, .samplers = {{kPicture, sampler}}});
}

TEST(Images, NearestIsExactAwayFromTheEdgesOfTexels) {
  const std::string shifted = "%r = OpImageSampleImplicitLod %v4 %s %quarter ConstOffset %beyond";
  EXPECT_EQ(exact_words(look_up(shifted), 1), Words{std::bit_cast<Word>(4.0F)});
  EXPECT_EQ(exact_words(look_up(shifted, {.repeat = true}), 1), Words{std::bit_cast<Word>(3.0F)});
  EXPECT_EQ(certainty_of_word(look_up("%r = OpImageSampleImplicitLod %v4 %s %middle"), 0), Certainty::Inexact);
}

TEST(Images, LinearBlendsAndIsInexact) {
  const Outcome outcome = look_up("%r = OpImageSampleExplicitLod %v4 %s %middle Lod %f2", {.linear = true});
  EXPECT_EQ(float_at(outcome, 0), 2.5);
  EXPECT_EQ(certainty_of_word(outcome, 0), Certainty::Inexact);
}

TEST(Images, GatherGoesRoundTheFootprint) {
  const auto expected = std::bit_cast<std::array<Word, 4>>(std::array{3.0F, 4.0F, 2.0F, 1.0F});
  EXPECT_EQ(exact_words(look_up("%r = OpImageGather %v4 %s %middle %u0"), 4), Words(expected.begin(), expected.end()));
}

TEST(Images, ADirectionChoosesACubeFace) {
  const Outcome outcome = look_up(
      "%down = OpFNegate %float %f2 %d = OpCompositeConstruct %v3 %f1 %down %f1 "
      "%r = OpImageSampleImplicitLod %v4 %s %d",
      {}, "Cube");
  EXPECT_EQ(exact_words(outcome, 1), Words{std::bit_cast<Word>(14.0F)});
}

TEST(Images, AFetchOutsideTheImageIsUndefined) {
  EXPECT_TRUE(stops_with(look_up("%i = OpImage %image %s %r = OpImageFetch %v4 %i %beyond Lod %u0"),
                         Status::UndefinedBehaviour, "out-of-range texel"));
}

Outcome write_picture(uint32_t local_size) {
  const SmallShader shader{
      .body =
          "%i = OpLoad %image %picture %texel = OpCompositeConstruct %v4 %f2 %f0 %f1 %half OpImageWrite %i %origin "
          "%texel",
      .globals =
          "%image = OpTypeImage %float 2D 0 0 0 2 Rgba8 %pointer = OpTypePointer UniformConstant %image "
          "%picture = OpVariable %pointer UniformConstant %uv2 = OpTypeVector %uint 2 %origin = OpConstantNull %uv2",
      .annotations = "OpDecorate %picture DescriptorSet 0 OpDecorate %picture Binding 1",
      .local_size = local_size};
  return shader.run(
      {.buffers = {{Slot(), Bytes(32)}}, .images = {{kPicture, {spv::ImageFormatRgba8, 1, 1, 1, Bytes(4)}}}});
}

TEST(Images, AWriteConvertsEachChannel) {
  const Output picture = write_picture(1).outputs.at(1);
  EXPECT_EQ(picture.bytes, (Bytes{255, 0, 255, 128}));
  using enum Certainty;
  EXPECT_EQ(picture.certainty, (std::vector{Exact, Exact, Exact, Inexact}));
}

TEST(Images, WritesToOneTexelRace) {
  EXPECT_TRUE(stops_with(write_picture(2), Status::UndefinedBehaviour, "data race"));
}

}  // namespace
}  // namespace morph::run::semantics
