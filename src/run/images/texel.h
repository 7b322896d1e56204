#pragma once

#include <array>
#include <span>

#include "run/inputs/inputs.h"

// Image formats and half floats, as Vulkan converts them.
namespace morph::run {

// Rounds to the nearest, with ties to even.
uint16_t to_half(double value);
float from_half(uint16_t bits);

enum class ChannelKind : uint8_t { Float, Unorm, Snorm, Signed, Unsigned };

struct TexelFormat {
  ChannelKind kind = ChannelKind::Float;
  // The width of red, green, blue and alpha, packed from the lowest bit up. 0 for a channel that the format lacks.
  std::array<uint8_t, 4> bits = {};

  uint32_t bytes() const { return static_cast<uint32_t>(bits[0] + bits[1] + bits[2] + bits[3]) / 8; }
  bool is_integer() const { return kind == ChannelKind::Signed || kind == ChannelKind::Unsigned; }
};

// Unknown has no channels.
TexelFormat texel_format(spv::ImageFormat format);

// One channel, as a shader sees it: the bits of a 32-bit float or, for an integer format, of a 32-bit integer.
// Channels are at most 32 bits wide.
Word unpack_channel(ChannelKind kind, uint32_t width, Word stored);
Word pack_channel(ChannelKind kind, uint32_t width, Word value);

// The same for the texel at the start of `texel`. Missing channels read as (0, 0, 0, 1). The one channel of a 64-bit
// format takes two components.
LocationValue unpack_texel(spv::ImageFormat format, std::span<const uint8_t> texel);
void pack_texel(spv::ImageFormat format, const LocationValue& value, std::span<uint8_t> texel);

}  // namespace morph::run
