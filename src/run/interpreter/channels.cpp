#include "run/interpreter/channels.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/constants.h"
#include "run/interpreter/decoder.h"
#include "run/interpreter/real.h"
#include "run/interpreter/written.h"

namespace morph::run::interpreter {
namespace {

bool is_normalised(ChannelKind kind) { return kind == ChannelKind::Unorm || kind == ChannelKind::Snorm; }

// Whether a float channel holds a value that converts the same way everywhere.
bool converts_exactly(ChannelKind kind, uint32_t width, double value) {
  if (is_normalised(kind)) return value == 0 || std::abs(value) == 1;
  return std::isfinite(value) && (value == 0 || width == 32 || std::abs(value) >= 0x1p-14);
}

double largest_code(ChannelKind kind, uint32_t width) {
  return static_cast<double>(width_mask(kind == ChannelKind::Snorm ? width - 1 : width));
}

double clamped_to(ChannelKind kind, double value) {
  return std::clamp(value, kind == ChannelKind::Snorm ? -1.0 : 0.0, 1.0);
}

// GLSL's packing rounds to the nearest code, where a texel may take either neighbour.
bool rounds_clearly(ChannelKind kind, uint32_t width, const Real& real) {
  const double codes = largest_code(kind, width);
  const double margin = codes * 4 * real.format().ulp;
  return real.error != kUnbounded && std::round(clamped_to(kind, real.low()) * codes - margin) ==
                                         std::round(clamped_to(kind, real.high()) * codes + margin);
}

// The variant is the ChannelKind, and d the number of channels in the word.
const Op* pack_word(const Op& op, Invocation& self) {
  const uint32_t width = 32 / op.d;
  const auto kind = static_cast<ChannelKind>(op.variant);
  Cell word;
  for (uint32_t lane = 0; lane < op.d; ++lane) {
    const Cell channel = packed(kind, width, self.cells[op.a + lane]);
    Mark mark = channel.mark == kSignOpen ? inexact_mark(Cause::Bits) : channel.mark;
    if (is_inexact(mark) && is_normalised(kind) && rounds_clearly(kind, width, Real(self.cells[op.a + lane], 32)))
      mark = 0;
    word = {word.bits | channel.bits << lane * width, 0, merged(word.mark, mark)};
  }
  self.cells[op.result] = word;
  return &op + 1;
}

const Op* unpack_word(const Op& op, Invocation& self) {
  const uint32_t width = 32 / op.d;
  const Cell& word = self.cells[op.a];
  for (uint32_t lane = 0; lane < op.d; ++lane) {
    const Cell channel{word.bits >> lane * width & width_mask(width), 0, word.mark};
    self.cells[op.result + lane] = unpacked(static_cast<ChannelKind>(op.variant), width, channel);
  }
  return &op + 1;
}

bool emit_packing(Decoder& decoder, Handler handler, ChannelKind kind, uint32_t channels) {
  Op& op = decoder.emit(handler, 1);
  op.d = channels;
  op.variant = static_cast<uint16_t>(kind);
  return true;
}

}  // namespace

Cell unpacked(ChannelKind kind, uint32_t width, const Cell& stored) {
  if (width >= 32) return stored;
  const Cell value{unpack_channel(kind, width, static_cast<Word>(stored.bits)), 0, merged(stored.mark)};
  if (kind == ChannelKind::Signed || kind == ChannelKind::Unsigned) return value;
  const Real real(value, 32);
  if (converts_exactly(kind, width, real.value)) return value;
  // Implementations widen a normalised channel through as few as 16 bits.
  return real.with_error(std::isfinite(real.value) ? 0x1p-14 : kUnbounded).cell(0);
}

Cell packed(ChannelKind kind, uint32_t width, const Cell& value) {
  const bool is_integer = kind == ChannelKind::Signed || kind == ChannelKind::Unsigned;
  const Mark mark = is_integer ? value.mark : mark_of_bits(value, 32);
  if (width >= 32) return {value.bits, value.has_bounds() ? value.bound : 0, mark};
  const Word stored = pack_channel(kind, width, static_cast<Word>(value.bits));
  const Word back = unpack_channel(kind, width, stored);
  if (is_undefined(mark)) return {stored, 0, mark};
  if (is_integer) return {stored, 0, merged(mark, inexact_unless(back == value.bits, Cause::Device))};
  const Real real(value, 32);
  if (is_normalised(kind)) {
    const double lowest = kind == ChannelKind::Snorm ? -1 : 0;
    const bool is_certain = real.low() >= 1 || real.high() <= lowest || (real.value == 0 && real.error == 0);
    return {stored, 0, is_certain ? 0 : inexact_mark(std::max(cause_of(mark), Cause::Rounding))};
  }
  const bool is_kept = back == value.bits && converts_exactly(kind, width, real.value);
  return {stored, 0, is_kept || is_inexact(mark) ? mark : inexact_mark(Cause::Rounding)};
}

std::optional<Range> range_in_channel(ChannelKind kind, uint32_t width, const Cell& value, uint64_t position) {
  const Cell stored = packed(kind, width, value);
  if (width >= 32) return range_of(stored, width, position / 8);
  const Real real(value, 32);
  const bool is_integer = kind == ChannelKind::Signed || kind == ChannelKind::Unsigned;
  if (is_integer || stored.mark == 0 || real.undefined != 0 || real.error == kUnbounded) return std::nullopt;
  Range range{position, 0, 0, static_cast<uint8_t>(width), kind};
  if (is_normalised(kind)) {
    // A quarter of a code to spare, for the float that stands for each.
    const double codes = largest_code(kind, width);
    range.low = (std::floor(clamped_to(kind, real.low()) * codes) - 0.25) / codes;
    range.high = (std::ceil(clamped_to(kind, real.high()) * codes) + 0.25) / codes;
  } else if (stored.mark != kSignOpen) {
    // Narrow floats have five bits of exponent, and those below 16 bits have no sign.
    const double most = std::abs(real.value) + real.error;
    if (most > 0x1p15) return std::nullopt;
    const double unit = std::ldexp(most, 5 - static_cast<int>(std::min(width, 15U))) + 0x1p-14;
    range.low = real.low() - unit;
    range.high = (width < 16 ? std::max(real.high(), 0.0) : real.high()) + unit;
  }
  return range;
}

bool decode_glsl_packing(Decoder& decoder) {
  using enum ChannelKind;
  // clang-format off
  switch (decoder.source.opcode) {
    case GLSLstd450PackSnorm4x8: return emit_packing(decoder, pack_word, Snorm, 4);
    case GLSLstd450PackUnorm4x8: return emit_packing(decoder, pack_word, Unorm, 4);
    case GLSLstd450PackSnorm2x16: return emit_packing(decoder, pack_word, Snorm, 2);
    case GLSLstd450PackUnorm2x16: return emit_packing(decoder, pack_word, Unorm, 2);
    case GLSLstd450PackHalf2x16: return emit_packing(decoder, pack_word, Float, 2);
    case GLSLstd450UnpackSnorm4x8: return emit_packing(decoder, unpack_word, Snorm, 4);
    case GLSLstd450UnpackUnorm4x8: return emit_packing(decoder, unpack_word, Unorm, 4);
    case GLSLstd450UnpackSnorm2x16: return emit_packing(decoder, unpack_word, Snorm, 2);
    case GLSLstd450UnpackUnorm2x16: return emit_packing(decoder, unpack_word, Unorm, 2);
    case GLSLstd450UnpackHalf2x16: return emit_packing(decoder, unpack_word, Float, 2);
    // clang-format on
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
      decoder.source.opcode = spv::OpBitcast;
      return decode_composite(decoder);
    default:
      return false;
  }
}

}  // namespace morph::run::interpreter
