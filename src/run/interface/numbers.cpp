#include "run/interface/numbers.h"

#include <fmt/format.h>

#include <cmath>

#include "ir/constants.h"
#include "run/images/texel.h"
#include "run/interface/layout.h"

namespace morph::run {

NumberType NumberType::of(Type type) {
  const Type scalar = type.scalar();
  if (!scalar.is_number()) return {'u', scalar.is_bool() ? 32U : 64U};
  if (scalar.is_float()) return {'f', scalar.width()};
  return {scalar.is_signed() ? 'i' : 'u', scalar.width()};
}

NumberType NumberType::of(spv::ImageFormat format) {
  const TexelFormat texel = texel_format(format);
  if (texel.bits[0] % 8 != 0) return {};
  if (texel.kind == ChannelKind::Float) return {'f', texel.bits[0]};
  return {texel.kind == ChannelKind::Signed || texel.kind == ChannelKind::Snorm ? 'i' : 'u', texel.bits[0]};
}

std::optional<NumberType> NumberType::named(std::string_view name) {
  for (const char kind : {'f', 'i', 'u'}) {
    for (uint32_t width = kind == 'f' ? 16 : 8; width <= 64; width *= 2) {
      if (NumberType{kind, width}.name() == name) return NumberType{kind, width};
    }
  }
  return std::nullopt;
}

std::string NumberType::name() const { return fmt::format("{}{}", kind, width); }

std::optional<std::string> NumberType::decimal(uint64_t bits) const {
  if (kind == 'u') return fmt::to_string(bits);
  if (kind == 'i') return fmt::to_string(sign_extend(bits, width));
  const double value = float_value(bits, width);
  if (!std::isfinite(value)) return std::nullopt;
  // Readers parse a double and then round it, which can miss the float that the shortest text stands for.
  std::string text = fmt::to_string(static_cast<float>(value));
  if (float_bits(std::strtod(text.c_str(), nullptr), width) != bits) text = fmt::to_string(value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::optional<size_t> NumberPlaces::start_around(size_t byte) const {
  if (byte < offset) return std::nullopt;
  uint64_t rest = byte - offset;
  for (const Repeat& repeat : repeats) {
    if (repeat.count != 0 && rest / repeat.stride >= repeat.count) return std::nullopt;
    rest %= repeat.stride;
  }
  return rest < type.bytes() ? std::optional(byte - rest) : std::nullopt;
}

}  // namespace morph::run
