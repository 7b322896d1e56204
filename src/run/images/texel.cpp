#include "run/images/texel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "ir/constants.h"

namespace morph::run {
namespace {

constexpr uint32_t kHalfFractionBits = 10;
constexpr uint32_t kSmallExponentBits = 5;

// The magnitude of a half float, or an 11- or 10-bit float: they differ only in the width of the fraction.
Word to_small_float(double magnitude, uint32_t fraction_bits) {
  const Word infinity = Word{0x1f} << fraction_bits;
  if (std::isnan(magnitude)) return infinity | Word{1} << (fraction_bits - 1);
  if (magnitude >= 65536) return infinity;
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  // The leading one, and any carry from rounding, add to the exponent field.
  const double steps = std::nearbyint(std::ldexp(magnitude, static_cast<int>(fraction_bits) - exponent));
  return (static_cast<Word>(exponent + 14) << fraction_bits) + static_cast<Word>(steps);
}

TexelFormat uniform_channels(ChannelKind kind, uint8_t width, size_t count) {
  TexelFormat format{kind};
  std::fill_n(format.bits.begin(), count, width);
  return format;
}

float largest_code(ChannelKind kind, uint32_t width) {
  return static_cast<float>(width_mask(kind == ChannelKind::Snorm ? width - 1 : width));
}

}  // namespace

uint16_t to_half(double value) {
  return static_cast<uint16_t>((std::signbit(value) ? 0x8000U : 0U) |
                               to_small_float(std::abs(value), kHalfFractionBits));
}

float from_half(uint16_t bits) { return static_cast<float>(float_value(bits, 16)); }

TexelFormat texel_format(spv::ImageFormat format) {
  using enum ChannelKind;
  // clang-format off
  switch (format) {
    case spv::ImageFormatRgba32f: return uniform_channels(Float, 32, 4);
    case spv::ImageFormatRg32f: return uniform_channels(Float, 32, 2);
    case spv::ImageFormatR32f: return uniform_channels(Float, 32, 1);
    case spv::ImageFormatRgba16f: return uniform_channels(Float, 16, 4);
    case spv::ImageFormatRg16f: return uniform_channels(Float, 16, 2);
    case spv::ImageFormatR16f: return uniform_channels(Float, 16, 1);
    case spv::ImageFormatR11fG11fB10f: return {Float, {11, 11, 10, 0}};
    case spv::ImageFormatRgba16: return uniform_channels(Unorm, 16, 4);
    case spv::ImageFormatRg16: return uniform_channels(Unorm, 16, 2);
    case spv::ImageFormatR16: return uniform_channels(Unorm, 16, 1);
    case spv::ImageFormatRgba8: return uniform_channels(Unorm, 8, 4);
    case spv::ImageFormatRg8: return uniform_channels(Unorm, 8, 2);
    case spv::ImageFormatR8: return uniform_channels(Unorm, 8, 1);
    case spv::ImageFormatRgb10A2: return {Unorm, {10, 10, 10, 2}};
    case spv::ImageFormatRgba16Snorm: return uniform_channels(Snorm, 16, 4);
    case spv::ImageFormatRg16Snorm: return uniform_channels(Snorm, 16, 2);
    case spv::ImageFormatR16Snorm: return uniform_channels(Snorm, 16, 1);
    case spv::ImageFormatRgba8Snorm: return uniform_channels(Snorm, 8, 4);
    case spv::ImageFormatRg8Snorm: return uniform_channels(Snorm, 8, 2);
    case spv::ImageFormatR8Snorm: return uniform_channels(Snorm, 8, 1);
    case spv::ImageFormatR64i: return uniform_channels(Signed, 64, 1);
    case spv::ImageFormatRgba32i: return uniform_channels(Signed, 32, 4);
    case spv::ImageFormatRg32i: return uniform_channels(Signed, 32, 2);
    case spv::ImageFormatR32i: return uniform_channels(Signed, 32, 1);
    case spv::ImageFormatRgba16i: return uniform_channels(Signed, 16, 4);
    case spv::ImageFormatRg16i: return uniform_channels(Signed, 16, 2);
    case spv::ImageFormatR16i: return uniform_channels(Signed, 16, 1);
    case spv::ImageFormatRgba8i: return uniform_channels(Signed, 8, 4);
    case spv::ImageFormatRg8i: return uniform_channels(Signed, 8, 2);
    case spv::ImageFormatR8i: return uniform_channels(Signed, 8, 1);
    case spv::ImageFormatR64ui: return uniform_channels(Unsigned, 64, 1);
    case spv::ImageFormatRgba32ui: return uniform_channels(Unsigned, 32, 4);
    case spv::ImageFormatRg32ui: return uniform_channels(Unsigned, 32, 2);
    case spv::ImageFormatR32ui: return uniform_channels(Unsigned, 32, 1);
    case spv::ImageFormatRgba16ui: return uniform_channels(Unsigned, 16, 4);
    case spv::ImageFormatRg16ui: return uniform_channels(Unsigned, 16, 2);
    case spv::ImageFormatR16ui: return uniform_channels(Unsigned, 16, 1);
    case spv::ImageFormatRgba8ui: return uniform_channels(Unsigned, 8, 4);
    case spv::ImageFormatRg8ui: return uniform_channels(Unsigned, 8, 2);
    case spv::ImageFormatR8ui: return uniform_channels(Unsigned, 8, 1);
    case spv::ImageFormatRgb10a2ui: return {Unsigned, {10, 10, 10, 2}};
    default: return {};
  }
  // clang-format on
}

Word unpack_channel(ChannelKind kind, uint32_t width, Word stored) {
  if (kind == ChannelKind::Unsigned || width == 32) return stored;
  if (kind == ChannelKind::Signed) return static_cast<Word>(sign_extend(stored, width));
  if (kind == ChannelKind::Float) {
    const uint32_t shift = width == 16 ? 0 : kHalfFractionBits + kSmallExponentBits - width;
    return std::bit_cast<Word>(from_half(static_cast<uint16_t>(stored << shift)));
  }
  const int64_t code = kind == ChannelKind::Snorm ? sign_extend(stored, width) : stored;
  return std::bit_cast<Word>(std::max(static_cast<float>(code) / largest_code(kind, width), -1.0F));
}

Word pack_channel(ChannelKind kind, uint32_t width, Word value) {
  const auto mask = static_cast<Word>(width_mask(width));
  if (kind == ChannelKind::Unsigned || kind == ChannelKind::Signed || width == 32) return value & mask;
  const float real = std::bit_cast<float>(value);
  if (kind == ChannelKind::Float) {
    return width == 16 ? to_half(real) : to_small_float(real <= 0 ? 0 : real, width - kSmallExponentBits);
  }
  if (std::isnan(real)) return 0;
  const float clamped = std::clamp(real, kind == ChannelKind::Snorm ? -1.0F : 0.0F, 1.0F);
  return static_cast<Word>(std::lrint(clamped * largest_code(kind, width))) & mask;
}

LocationValue unpack_texel(spv::ImageFormat format, std::span<const uint8_t> texel) {
  const TexelFormat layout = texel_format(format);
  LocationValue stored = {};
  std::memcpy(stored.data(), texel.data(), layout.bytes());
  if (layout.bits[0] == 64) return stored;
  LocationValue value = {0, 0, 0, layout.is_integer() ? 1 : std::bit_cast<Word>(1.0F)};
  for (uint32_t channel = 0, bit = 0; channel < 4 && layout.bits[channel] != 0; bit += layout.bits[channel++]) {
    const uint32_t width = layout.bits[channel];
    value[channel] =
        unpack_channel(layout.kind, width, static_cast<Word>(stored[bit / 32] >> bit % 32 & width_mask(width)));
  }
  return value;
}

void pack_texel(spv::ImageFormat format, const LocationValue& value, std::span<uint8_t> texel) {
  const TexelFormat layout = texel_format(format);
  LocationValue stored = layout.bits[0] == 64 ? value : LocationValue{};
  for (uint32_t channel = 0, bit = 0; channel < 4 && layout.bits[channel] % 64 != 0; bit += layout.bits[channel++]) {
    stored[bit / 32] |= pack_channel(layout.kind, layout.bits[channel], value[channel]) << bit % 32;
  }
  std::memcpy(texel.data(), stored.data(), layout.bytes());
}

}  // namespace morph::run
