#include "run/inputs/json_reading.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "ir/constants.h"
#include "run/interface/layout.h"

namespace morph::run {
namespace {

std::optional<uint64_t> integer_bits(const Json& value, NumberType type) {
  const uint64_t mask = width_mask(type.width);
  const uint64_t most = type.kind == 'i' ? mask / 2 : mask;
  if (value.is_number_unsigned())
    return value.get<uint64_t>() <= most ? std::optional(value.get<uint64_t>()) : std::nullopt;
  if (value.is_number_float()) {
    const double number = value;
    if (number != std::trunc(number) || std::abs(number) > 0x1p53) return std::nullopt;
    return integer_bits(number < 0 ? Json(static_cast<int64_t>(number)) : Json(static_cast<uint64_t>(number)), type);
  }
  const auto bits = static_cast<uint64_t>(value.get<int64_t>());
  return bits == 0 || (type.kind == 'i' && ~bits <= most) ? std::optional(bits & mask) : std::nullopt;
}

}  // namespace

uint64_t bits_from_json(const Json& value, NumberType type) {
  if (value.is_boolean()) return bits_from_json(value.get<bool>() ? 1U : 0U, type);
  if (value.is_number() && type.kind == 'f') return float_bits(value.get<double>(), type.width);
  if (value.is_number()) {
    if (const auto bits = integer_bits(value, type)) return *bits;
  } else if (const std::string text = value.is_string() ? value.get<std::string>() : ""; text.starts_with("0x")) {
    uint64_t bits = 0;
    const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
    if (error == std::errc() && end == text.data() + text.size() && bits <= width_mask(type.width)) return bits;
  }
  fail("{:.40} is not a number of type {}", value.dump(), type.name());
}

uint32_t count_from_json(const Json& object, const char* key, std::optional<uint32_t> fallback) {
  if (object.contains(key)) return static_cast<uint32_t>(bits_from_json(object[key], {}));
  if (!fallback) fail(R"("{}" is missing from {:.60})", key, object.dump());
  return *fallback;
}

const Json& list_from_json(const Json& object, const char* key) {
  static const Json kEmpty = Json::array();
  if (!object.contains(key)) return kEmpty;
  if (!object[key].is_array()) fail(R"("{}" must be a list)", key);
  return object[key];
}

std::array<uint32_t, 3> groups_from_json(const Json& object, const char* key) {
  std::array<uint32_t, 3> groups = {1, 1, 1};
  const Json& counts = list_from_json(object, key);
  if (counts.size() > groups.size()) fail(R"("{}" takes three numbers)", key);
  std::ranges::transform(counts, groups.begin(),
                         [](const Json& count) { return static_cast<uint32_t>(bits_from_json(count, {})); });
  return groups;
}

}  // namespace morph::run
