#include "run/images/texel.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>

namespace morph::run {
namespace {

LocationValue float_texel(float red, float green, float blue, float alpha) {
  return std::bit_cast<LocationValue>(std::array{red, green, blue, alpha});
}

Bytes packed_texel(spv::ImageFormat format, const LocationValue& value) {
  Bytes bytes(texel_format(format).bytes());
  pack_texel(format, value, bytes);
  return bytes;
}

TEST(Texel, EveryHalfSurvivesARoundTrip) {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const float value = from_half(static_cast<uint16_t>(bits));
    if (std::isnan(value)) continue;
    ASSERT_EQ(to_half(value), bits);
  }
}

TEST(Texel, HalvesRoundToEvenAndOverflow) {
  EXPECT_EQ(from_half(to_half(2049)), 2048);
  EXPECT_EQ(from_half(to_half(2051)), 2052);
  EXPECT_EQ(from_half(to_half(65519)), 65504);
  EXPECT_EQ(to_half(65520), 0x7c00);
  EXPECT_EQ(to_half(0x1p-25), 0);
}

TEST(Texel, NormalisedChannelsClampAndRound) {
  EXPECT_EQ(packed_texel(spv::ImageFormatRgba8, float_texel(-1, 0.25, 2, NAN)), (Bytes{0, 64, 255, 0}));
  EXPECT_EQ(packed_texel(spv::ImageFormatRg8Snorm, float_texel(-2, 1, 0, 0)), (Bytes{0x81, 0x7f}));
  EXPECT_EQ(unpack_texel(spv::ImageFormatRg8Snorm, Bytes{0x80, 0x7f}), float_texel(-1, 1, 0, 1));
}

TEST(Texel, PackedAndNarrowFormatsSurviveARoundTrip) {
  const auto check = [](spv::ImageFormat format, const LocationValue& value) {
    EXPECT_EQ(unpack_texel(format, packed_texel(format, value)), value) << format;
  };
  check(spv::ImageFormatR11fG11fB10f, float_texel(0.5, 3, 96, 1));
  check(spv::ImageFormatRgba16f, float_texel(-0.5, 3, 96, 7));
  check(spv::ImageFormatRgb10a2ui, {1023, 2, 512, 3});
  check(spv::ImageFormatRg16i, {static_cast<Word>(-5), 7, 0, 1});
  check(spv::ImageFormatR64ui, {5, 6, 0, 0});
}

}  // namespace
}  // namespace morph::run
