#include "run/comparison/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "run/images/texel.h"
#include "run/interface/layout.h"

namespace morph::run {
namespace {

using OutputKey = std::pair<Output::Sort, Slot>;
using Verdict = Comparison::Verdict;

const Output* output_at(const Outcome* outcome, OutputKey key) {
  if (outcome == nullptr) return nullptr;
  const auto found =
      std::ranges::find(outcome->outputs, key, [](const Output& at) { return OutputKey(at.sort, at.slot); });
  return found != outcome->outputs.end() ? &*found : nullptr;
}

// What a run that lacks the output has left there. Optimisers remove the variables that a shader does not use.
Output untouched_output(const Output& like, const Inputs& inputs) {
  Output output = like;
  output.certainty.clear();
  if (like.sort == Output::Sort::Buffer && inputs.buffers.contains(like.slot)) {
    output.bytes = inputs.buffers.at(like.slot);
  } else if (like.sort == Output::Sort::Image && inputs.images.contains(like.slot)) {
    output.bytes = inputs.images.at(like.slot).texels;
  } else {
    output.certainty.assign(like.bytes.size(), Certainty::Undefined);
  }
  return output;
}

Certainty certainty_at(const Output* output, size_t byte) {
  return output != nullptr && byte < output->certainty.size() ? output->certainty[byte] : Certainty::Exact;
}

Word word_around(const Output& output, size_t byte) {
  const size_t start = byte & ~size_t{3};
  return static_cast<Word>(
      load_bits(output.bytes, start, static_cast<uint32_t>(std::min<size_t>(4, output.bytes.size() - start))));
}

// Vulkan lets the sign of a zero change.
bool are_float_zeros(const Output& first, const Output& second, size_t byte) {
  return first.format == spv::ImageFormatRgba32f && (word_around(first, byte) | word_around(second, byte)) << 1 == 0;
}

std::string value_at(const Output& output, size_t byte) {
  if (certainty_at(&output, byte) == Certainty::Undefined) return "undefined";
  return fmt::format("{} ({:#010x})", word_text(output, byte), word_around(output, byte));
}

std::string place_of(const Output& output, size_t byte) {
  const size_t item = byte / sizeof(LocationValue);
  const size_t component = byte / 4 % 4;
  if (output.sort == Output::Sort::Buffer || output.sort == Output::Sort::Image) {
    return fmt::format("{}, byte {}", describe(output), byte & ~size_t{3});
  }
  if (output.sort != Output::Sort::Colour) {
    return fmt::format("{}, vertex {}, component {}", describe(output), item, component);
  }
  const size_t width = std::max(output.width, 1U);
  return fmt::format("{}, pixel ({}, {}), component {}", describe(output), item % width, item / width, component);
}

void note_difference(Comparison& comparison, std::string place, std::string first, std::string second) {
  comparison.verdict = Verdict::Different;
  comparison.detail = fmt::format("{}: {} against {}", place, first, second);
  comparison.place = std::move(place);
  comparison.first_value = std::move(first);
  comparison.second_value = std::move(second);
}

void compare_outputs(const Output& first, const Output& second, const Output* referee, Strictness strictness,
                     Comparison& comparison) {
  if (first.bytes.size() != second.bytes.size()) {
    note_difference(comparison, describe(first), fmt::format("{} bytes", first.bytes.size()),
                    fmt::format("{} bytes", second.bytes.size()));
    return;
  }
  const bool exact_only = strictness == Strictness::ExactBytes;
  const Certainty loosest = exact_only ? Certainty::Exact : Certainty::Inexact;
  for (size_t byte = 0; byte < first.bytes.size(); ++byte) {
    const Certainty expected = std::max(certainty_at(&first, byte), certainty_at(referee, byte));
    const Certainty actual = certainty_at(&second, byte);
    const bool lost = actual == Certainty::Undefined && (!first.certainty.empty() || referee != nullptr);
    if (expected > loosest || (actual > loosest && !lost)) {
      ++comparison.skipped_bytes;
      continue;
    }
    ++comparison.compared_bytes;
    if (!lost && (first.bytes[byte] == second.bytes[byte] || (exact_only && are_float_zeros(first, second, byte)))) {
      continue;
    }
    ++comparison.different_bytes;
    if (comparison.verdict == Verdict::Same) {
      note_difference(comparison, place_of(first, byte), value_at(first, byte), value_at(second, byte));
    }
  }
}

}  // namespace

Comparison compare(const Outcome& first, const Outcome& second, const Inputs& inputs, Strictness strictness,
                   const Outcome* referee) {
  using Run = std::pair<const char*, const Outcome*>;
  for (const auto& [name, run] : {Run("first run", &first), Run("second run", &second), Run("interpreter", referee)}) {
    if (run != nullptr && run->status != Status::Result) {
      return {Verdict::Inconclusive, fmt::format("the {} gave no result: {}", name, describe(*run))};
    }
  }
  std::set<OutputKey> keys;
  for (const Outcome* run : {&first, &second}) {
    for (const Output& output : run->outputs) keys.emplace(output.sort, output.slot);
  }
  Comparison comparison;
  for (const OutputKey& key : keys) {
    const Output* a = output_at(&first, key);
    const Output* b = output_at(&second, key);
    const Output absent = a != nullptr && b != nullptr ? Output() : untouched_output(a != nullptr ? *a : *b, inputs);
    compare_outputs(a != nullptr ? *a : absent, b != nullptr ? *b : absent, output_at(referee, key), strictness,
                    comparison);
  }
  if (comparison.verdict == Verdict::Same && comparison.compared_bytes == 0 && comparison.skipped_bytes != 0) {
    comparison.verdict = Verdict::Inconclusive;
    comparison.detail = strictness == Strictness::ExactBytes ? "no output is exact" : "no output is defined";
  }
  return comparison;
}

std::string word_text(const Output& output, size_t byte) {
  if (certainty_at(&output, byte) == Certainty::Undefined) return "?";
  const Word word = word_around(output, byte);
  const bool looks_like_float = (word >> 23 & 0xff) - 96 < 64;
  const TexelFormat format = texel_format(output.format);
  const bool holds_floats = format.kind == ChannelKind::Float && format.bits[0] == 32;
  if (holds_floats || (output.sort == Output::Sort::Buffer && looks_like_float)) {
    return fmt::to_string(std::bit_cast<float>(word));
  }
  if (format.kind == ChannelKind::Unsigned) return fmt::to_string(word);
  return fmt::to_string(static_cast<int32_t>(word));
}

Comparison compare_interpreted(const Outcome& first, const Outcome& second, const Inputs& inputs) {
  Comparison defined = compare(first, second, inputs, Strictness::DefinedBytes);
  if (defined.verdict != Comparison::Verdict::Different) return defined;
  Comparison exact = compare(first, second, inputs, Strictness::ExactBytes);
  if (exact.verdict == Comparison::Verdict::Different) return exact;
  return {Comparison::Verdict::Inconclusive, "only values that Vulkan leaves open differ, first in " + defined.detail};
}

std::string status_name(Status status) {
  constexpr std::array kNames = {"result",   "undefined-behaviour", "inconclusive", "broken-fact",
                                 "compiled", "unsupported",         "rejected",     "crash",
                                 "hang",     "out-of-memory",       "device-lost"};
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
  if (output.sort == Output::Sort::Colour) return fmt::format("colour at location {}", slot.binding);
  if (output.sort == Output::Sort::Varying) return fmt::format("output at location {}", slot.binding);
  return fmt::format("{} at set {}, binding {}{}", output.sort == Output::Sort::Buffer ? "buffer" : "image", slot.set,
                     slot.binding, slot.element != 0 ? fmt::format(", element {}", slot.element) : "");
}

}  // namespace morph::run
