#include "run/comparison/outcome_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/constants.h"
#include "run/interface/layout.h"

namespace morph::run {

Number number_around(const Output& output, size_t byte) {
  for (const NumberPlaces& places : output.declared) {
    const auto start = places.start_around(byte);
    if (start && *start + places.type.bytes() <= output.bytes.size()) return {*start, places.type};
  }
  const NumberType type = output.sort == Output::Sort::Buffer ? NumberType() : NumberType::of(output.format);
  const size_t start = byte - byte % type.bytes();
  return start + type.bytes() <= output.bytes.size() ? Number{start, type} : Number{byte, {'u', 8}};
}

std::string number_text(const Output& output, Number number) {
  if (!output.certainty.empty() && output.certainty[number.offset] == Certainty::Undefined) return "?";
  const uint64_t bits = load_bits(output.bytes, number.offset, number.type.bytes());
  if (number.type.kind != 'f') return number.type.decimal(bits).value_or("");
  const double value = float_value(bits, number.type.width);
  return number.type.width == 64 ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
}

std::string range_text(const Range& range) { return fmt::format("{:.8g} to {:.8g}", range.low, range.high); }

std::string place_text(const Output& output, size_t byte) {
  if (output.is_bound()) return fmt::format("{}, byte {}", describe(output), number_around(output, byte).offset);
  const size_t item = byte / sizeof(LocationValue);
  const size_t component = byte / 4 % 4 + 4 * size_t{output.slot.element};
  const size_t column = item % std::max(output.width, 1U);
  const size_t row = item / std::max(output.width, 1U);
  if (output.is_per_pixel) {
    return fmt::format("{}, pixel ({}, {}), component {}", describe(output), column, row, component);
  }
  constexpr std::array kRows = {"instance", "patch", "invocation", "workgroup"};
  std::string place = fmt::format("{} {}", kRows.at(static_cast<size_t>(output.row)), row);
  if (output.item != Output::Item::WholeRow) {
    const bool is_plain = row == 0 && output.row == Output::Row::Instance;
    place = fmt::format("{} {}{}", output.item == Output::Item::Vertex ? "vertex" : "primitive", column,
                        is_plain ? "" : " of " + place);
  }
  return fmt::format("{}, {}, component {}", describe(output), place, component);
}

std::string status_name(Status status) {
  constexpr std::array kNames = {"result",   "undefined-behaviour", "inconclusive", "broken-fact",
                                 "compiled", "unsupported",         "rejected",     "crash",
                                 "hang",     "out-of-memory",       "device-lost",  "gpu-timeout"};
  return kNames.at(static_cast<size_t>(status));
}

std::string describe(const Outcome& outcome) {
  std::string name = status_name(outcome.status);
  std::ranges::replace(name, '-', ' ');
  return outcome.reason.empty() ? name : fmt::format("{}: {}", name, outcome.reason);
}

std::string describe(const Output& output) {
  const Slot slot = output.slot;
  if (output.sort == Output::Sort::Position) return "position";
  if (output.sort == Output::Sort::BuiltIn) return "built-in " + enumerant_name("BuiltIn", slot.binding);
  if (output.sort == Output::Sort::Colour) return fmt::format("colour at location {}", slot.binding);
  if (output.sort == Output::Sort::SecondColour) return fmt::format("second colour at location {}", slot.binding);
  if (output.sort == Output::Sort::Varying) return fmt::format("output at location {}", slot.binding);
  if (output.sort == Output::Sort::Payload) return fmt::format("part {} of the payload", slot.binding);
  if (output.sort == Output::Sort::Call) {
    return slot.set == 0 ? op_name(slot.binding) : fmt::format("{} as call {}", op_name(slot.binding), slot.set);
  }
  if (slot.set == kAddressedSet) return fmt::format("addressed memory {}", slot.binding);
  return fmt::format("{} at set {}, binding {}{}", output.sort == Output::Sort::Buffer ? "buffer" : "image", slot.set,
                     slot.binding, slot.element != 0 ? fmt::format(", element {}", slot.element) : "");
}

}  // namespace morph::run
