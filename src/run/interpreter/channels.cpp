#include "run/interpreter/channels.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/constants.h"
#include "run/interpreter/decoder.h"
#include "run/interpreter/real.h"

namespace morph::run::interpreter {
namespace {

bool is_normalised(ChannelKind kind) { return kind == ChannelKind::Unorm || kind == ChannelKind::Snorm; }

// Whether a float channel holds a value that converts the same way everywhere.
bool converts_exactly(ChannelKind kind, uint32_t width, double value) {
  if (is_normalised(kind)) return value == 0 || std::abs(value) == 1;
  return std::isfinite(value) && (value == 0 || width == 32 || std::abs(value) >= 0x1p-14);
}

// The variant is the ChannelKind, and d the number of channels in the word.
const Op* pack_word(const Op& op, Invocation& self) {
  const uint32_t width = 32 / op.d;
  Cell word;
  for (uint32_t lane = 0; lane < op.d; ++lane) {
    const Cell channel = packed(static_cast<ChannelKind>(op.variant), width, self.cells[op.a + lane]);
    word = {word.bits | channel.bits << lane * width, 0,
            merged(word.mark, channel.mark == kSignOpen ? kInexact : channel.mark)};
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
  return real.with_error(is_normalised(kind) ? 0x1p-14 : kUnbounded).cell(0);
}

Cell packed(ChannelKind kind, uint32_t width, const Cell& value) {
  const bool is_integer = kind == ChannelKind::Signed || kind == ChannelKind::Unsigned;
  const Mark mark = is_integer ? value.mark : mark_of_bits(value, 32);
  if (width >= 32) return {value.bits, 0, mark};
  const Word stored = pack_channel(kind, width, static_cast<Word>(value.bits));
  const Word back = unpack_channel(kind, width, stored);
  if (is_undefined(mark)) return {stored, 0, mark};
  if (is_integer) return {stored, 0, back == value.bits ? mark : kInexact};
  const Real real(value, 32);
  if (is_normalised(kind)) {
    const double lowest = kind == ChannelKind::Snorm ? -1 : 0;
    const bool is_certain = real.low() >= 1 || real.high() <= lowest || (real.value == 0 && real.error == 0);
    return {stored, 0, is_certain ? 0 : kInexact};
  }
  return {stored, 0, back == value.bits && converts_exactly(kind, width, real.value) ? mark : kInexact};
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
