#include "run/comparison/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <set>

#include "ir/constants.h"
#include "run/interface/layout.h"

namespace morph::run {
namespace {

using Verdict = Comparison::Verdict;

// A range that is wider than this share of its number, or of 1, is checked, but says too little to count as compared.
constexpr double kWidestUsefulRange = 0.125;
// A step may move a rounding or add one, so a variant's bounds may be this many times as wide.
constexpr double kToleratedWidening = 2;
constexpr size_t kBytesInChunk = 256;

// What a run that lacks the output has left there. Optimisers remove the variables that a shader does not use.
Output untouched_output(const Output& like, const Inputs& inputs, bool is_interpreted) {
  Output output{like.sort, like.slot, like.format, like.width, like.bytes};
  output.declared = like.declared;
  output.is_per_pixel = like.is_per_pixel;
  output.item = like.item;
  output.row = like.row;
  const auto payload = inputs.locations.find(kPayloadLocations + like.slot.binding);
  if (like.sort == Output::Sort::Buffer && inputs.buffers.contains(like.slot)) {
    output.bytes = inputs.buffers.at(like.slot);
  } else if (like.sort == Output::Sort::Image && inputs.images.contains(like.slot)) {
    output.bytes = inputs.images.at(like.slot).texels;
  } else if (like.sort == Output::Sort::Payload && payload != inputs.locations.end()) {
    std::memcpy(output.bytes.data(), payload->second.data(),
                std::min(output.bytes.size(), payload->second.size() * sizeof(LocationValue)));
  } else {
    output.certainty.assign(like.bytes.size(), Certainty::Undefined);
    output.causes.assign(like.bytes.size(), is_interpreted ? Cause::Untouched : Cause::NotCaptured);
  }
  return output;
}

Certainty certainty_at(const Output* output, size_t byte) {
  return output != nullptr && byte < output->certainty.size() ? output->certainty[byte] : Certainty::Exact;
}

Cause cause_at(const Output* output, size_t byte) {
  return output != nullptr && byte < output->causes.size() ? output->causes[byte] : Cause::None;
}

// Steps take a float's bits apart only to put them together again, so that leaves a variant no more open.
bool has_lost_track(const Output* variant, size_t byte) { return cause_at(variant, byte) == Cause::Bits; }

const Range* range_at(const Output* output, uint64_t position) {
  if (output == nullptr) return nullptr;
  const auto found = std::ranges::lower_bound(output->ranges, position, {}, &Range::position);
  return found != output->ranges.end() && found->position == position ? &*found : nullptr;
}

double value_in(const Output& output, const Range& place) {
  const auto bytes = static_cast<uint32_t>(place.end_byte() - place.first_byte());
  const uint64_t bits = load_bits(output.bytes, place.first_byte(), bytes) >> place.position % 8;
  if (place.width == 64) return float_value(bits, 64);
  return std::bit_cast<float>(
      unpack_channel(place.kind, place.width, static_cast<Word>(bits & width_mask(place.width))));
}

class OutputComparer {
 public:
  OutputComparer(const Output& first, const Output& second, const Output* referee, Strictness strictness,
                 Comparison& comparison)
      : first_(first),
        second_(second),
        referee_(referee),
        judge_(first.certainty.empty() ? (referee != nullptr ? referee : &second) : &first),
        strictness_(strictness),
        comparison_(comparison),
        coverage_(comparison.coverage) {}

  // In order.
  std::vector<Difference> differences() {
    size_t byte = 0;
    for (const Range& place : bounded_places()) {
      compare_bytes(byte, place.first_byte());
      if (compare_number(place, place.end_byte() - std::min(byte, place.end_byte()))) byte = place.end_byte();
    }
    compare_bytes(byte, first_.bytes.size());
    return std::move(found_);
  }

  std::optional<size_t> first_widened() const {
    for (size_t byte = 0; byte < first_.certainty.size(); ++byte) {
      if (first_.certainty[byte] != Certainty::Exact || certainty_at(&second_, byte) != Certainty::Inexact ||
          has_lost_track(&second_, byte))
        continue;
      // The sign of a zero depends on how it was computed.
      const Range* zero = range_at(&second_, number_around(second_, byte).offset * 8);
      if (zero == nullptr || zero->high - zero->low >= std::numeric_limits<float>::min()) return byte;
    }
    for (const Range& range : first_.ranges) {
      if (has_lost_track(&second_, range.first_byte())) continue;
      const Range now = allowed_by(&second_, range).value_or(Range{.high = HUGE_VAL});
      if (now.high - now.low > kToleratedWidening * (range.high - range.low) + std::numeric_limits<float>::min())
        return range.first_byte();
    }
    return std::nullopt;
  }

 private:
  bool wants_same_bits() const { return strictness_ >= Strictness::DefinedBytes; }

  bool heeds_referee(size_t byte) const {
    return referee_ != nullptr && !(strictness_ == Strictness::Refines && has_lost_track(referee_, byte));
  }

  std::vector<Range> bounded_places() const {
    std::vector<Range> places;
    for (const Output* output : {&first_, referee_, &second_}) {
      if (output == nullptr || wants_same_bits()) continue;
      const auto earlier = static_cast<ptrdiff_t>(places.size());
      places.insert(places.end(), output->ranges.begin(), output->ranges.end());
      std::ranges::inplace_merge(places, places.begin() + earlier, {}, &Range::position);
    }
    const auto coincide = [](const Range& a, const Range& b) { return a.position == b.position; };
    places.erase(std::unique(places.begin(), places.end(), coincide), places.end());
    return places;
  }

  static Range point_in(const Output& output, Range place) {
    place.low = place.high = value_in(output, place);
    return place;
  }

  // Nothing if it is open or undefined.
  static std::optional<Range> allowed_by(const Output* output, const Range& place) {
    if (const Range* own = range_at(output, place.position); own != nullptr && own->width == place.width) return *own;
    for (size_t byte = place.first_byte(); byte < place.end_byte(); ++byte) {
      if (certainty_at(output, byte) != Certainty::Exact) return std::nullopt;
    }
    return point_in(*output, place);
  }

  std::optional<Range> expected_at(const Range& place) const {
    std::optional<Range> expected = allowed_by(&first_, place);
    if (!expected || !heeds_referee(place.first_byte())) return expected;
    const std::optional<Range> second_opinion = allowed_by(referee_, place);
    if (!second_opinion) return std::nullopt;
    // A driver's own value may be anywhere in the referee's range, which says only how far another can be from it.
    const double width = second_opinion->high - second_opinion->low;
    const bool is_driven = first_.certainty.empty();
    expected->low = is_driven ? expected->low - width : std::min(expected->low, second_opinion->low);
    expected->high = is_driven ? expected->high + width : std::max(expected->high, second_opinion->high);
    return expected;
  }

  // Gives false if its bytes are to be compared one by one. `bytes` are those that no other number has counted.
  bool compare_number(const Range& place, size_t bytes) {
    const std::optional<Range> expected = expected_at(place);
    if (!expected || certainty_at(&second_, place.first_byte()) == Certainty::Undefined) return false;
    std::optional<Range> actual = allowed_by(&second_, place);
    if (!actual && strictness_ == Strictness::Refines) actual = point_in(second_, place);
    if (!actual || std::isnan(expected->low)) return false;
    const double scale = std::max({1.0, std::abs(expected->low), std::abs(expected->high)});
    if (expected->high - expected->low > kWidestUsefulRange * scale) {
      coverage_.skipped[std::max(cause_at(judge_, place.first_byte()), Cause::Precision)] += bytes;
    } else if (cause_at(judge_, place.first_byte()) != Cause::Untouched) {
      (expected->low == expected->high ? coverage_.exact_bytes : coverage_.bounded_bytes) += bytes;
    }
    if (actual->low <= expected->high && actual->high >= expected->low) return true;
    const double value = value_in(second_, place);
    comparison_.different_bytes += bytes;
    found_.push_back({place.first_byte(), expected->low != expected->high ? expected : std::nullopt, value,
                      std::max(expected->low - value, value - expected->high)});
    return true;
  }

  // Vulkan lets the sign of a zero change on its way to an attachment or the next stage.
  bool are_float_zeros(size_t byte) const {
    const size_t start = byte & ~size_t{3};
    return !wants_same_bits() && first_.format == spv::ImageFormatRgba32f &&
           (load_bits(first_.bytes, start, 4) | load_bits(second_.bytes, start, 4)) << 33 == 0;
  }

  // Moves `byte` on to `end`. Most of a large buffer is written by neither run.
  void compare_bytes(size_t& byte, size_t end) {
    static const std::vector<Cause> untouched(kBytesInChunk, Cause::Untouched);
    while (byte < end) {
      const size_t size = std::min(kBytesInChunk, end - byte);
      const auto is_untouched = [&](const Output& output) {
        return byte + size <= output.causes.size() && std::memcmp(&output.causes[byte], untouched.data(), size) == 0;
      };
      const bool is_idle = is_untouched(*judge_) && (second_.causes.empty() || is_untouched(second_)) &&
                           std::memcmp(&first_.bytes[byte], &second_.bytes[byte], size) == 0;
      for (size_t at = byte; !is_idle && at < byte + size; ++at) compare_byte(at);
      byte += size;
    }
  }

  void compare_byte(size_t byte) {
    const Certainty loosest = wants_same_bits() ? Certainty::Inexact : Certainty::Exact;
    const Output* doubter =
        heeds_referee(byte) && certainty_at(referee_, byte) > certainty_at(&first_, byte) ? referee_ : &first_;
    const Certainty actual = certainty_at(&second_, byte);
    const bool is_lost =
        actual == Certainty::Undefined && judge_ != &second_ && cause_at(&second_, byte) != Cause::NotCaptured;
    const bool binds_second = is_lost || (strictness_ == Strictness::Refines && actual == Certainty::Inexact);
    if (certainty_at(doubter, byte) <= loosest && !binds_second) doubter = &second_;
    const bool is_written = cause_at(judge_, byte) != Cause::Untouched;
    if (certainty_at(doubter, byte) > loosest) {
      const Cause cause = cause_at(doubter, byte);
      if (is_written && cause != Cause::Untouched) ++coverage_.skipped[cause];
      return;
    }
    coverage_.exact_bytes += is_written ? 1 : 0;
    if (!is_lost && (first_.bytes[byte] == second_.bytes[byte] || are_float_zeros(byte))) return;
    ++comparison_.different_bytes;
    const size_t start = number_around(first_, byte).offset;
    if (found_.empty() || found_.back().byte < start) found_.push_back({byte});
  }

  const Output& first_;
  const Output& second_;
  const Output* referee_;
  // The one that says what the shader writes.
  const Output* judge_;
  Strictness strictness_;
  Comparison& comparison_;
  Coverage& coverage_;
  std::vector<Difference> found_;
};

std::string value_text(const Output& output, size_t byte, Number number) {
  if (certainty_at(&output, byte) == Certainty::Undefined) {
    const auto origin = output.origins.find(cause_at(&output, byte));
    return origin != output.origins.end() ? fmt::format("undefined ({})", origin->second) : "undefined";
  }
  return fmt::format("{} ({:#0{}x})", number_text(output, number),
                     load_bits(output.bytes, number.offset, number.type.bytes()), 2 + 2 * number.type.bytes());
}

std::string certainty_text(const Output& output, size_t byte) {
  const Range* range = range_at(&output, number_around(output, byte).offset * 8);
  if (range != nullptr) return range_text(*range);
  if (certainty_at(&output, byte) == Certainty::Exact) return "an exact value";
  return fmt::format("a value left open by {}", cause_words(cause_at(&output, byte)));
}

void note_difference(Comparison& comparison, std::string place, std::string first, std::string second) {
  comparison.verdict = Verdict::Different;
  comparison.detail = fmt::format("{}: {} against {}", place, first, second);
  comparison.place = std::move(place);
  comparison.first_value = std::move(first);
  comparison.second_value = std::move(second);
}

void note_differences(Comparison& comparison, const Output& first, const Output& second, std::vector<Difference> all) {
  const Difference& at = all[0];
  const Number number = number_around(first, at.byte);
  if (at.allowed) {
    note_difference(comparison, place_text(first, at.byte), range_text(*at.allowed),
                    fmt::format("{:.8g}, which is out by {:.3g}", at.actual, at.distance));
  } else {
    note_difference(comparison, place_text(first, at.byte), value_text(first, at.byte, number),
                    value_text(second, at.byte, number));
  }
  comparison.sort = first.sort;
  comparison.slot = first.slot;
  comparison.differences = std::move(all);
}

void compare_outputs(const Output& first, const Output& second, const Output* referee, Strictness strictness,
                     Comparison& comparison) {
  if (first.bytes.size() != second.bytes.size()) {
    return note_difference(comparison, describe(first), fmt::format("{} bytes", first.bytes.size()),
                           fmt::format("{} bytes", second.bytes.size()));
  }
  OutputComparer comparer(first, second, referee, strictness, comparison);
  std::vector<Difference> differences = comparer.differences();
  if (comparison.verdict != Verdict::Same) return;
  if (!differences.empty()) return note_differences(comparison, first, second, std::move(differences));
  if (const auto byte = strictness == Strictness::AsCertain ? comparer.first_widened() : std::nullopt) {
    note_difference(comparison, place_text(first, *byte), certainty_text(first, *byte), certainty_text(second, *byte));
  }
}

}  // namespace

size_t Coverage::skipped_bytes() const {
  size_t bytes = 0;
  for (const auto& entry : skipped) bytes += entry.second;
  return bytes;
}

void Coverage::add(const Coverage& other) {
  exact_bytes += other.exact_bytes;
  bounded_bytes += other.bounded_bytes;
  for (const auto& [cause, bytes] : other.skipped) skipped[cause] += bytes;
}

Cause Coverage::main_cause() const {
  const auto most = std::ranges::max_element(skipped, {}, [](const auto& entry) { return entry.second; });
  return most != skipped.end() ? most->first : Cause::None;
}

const Output* output_at(const Outcome& outcome, Output::Sort sort, Slot slot) {
  const auto found =
      std::ranges::find_if(outcome.outputs, [&](const Output& at) { return at.sort == sort && at.slot == slot; });
  return found != outcome.outputs.end() ? &*found : nullptr;
}

Comparison compare(const Outcome& first, const Outcome& second, const Inputs& inputs, Strictness strictness,
                   const Outcome* referee) {
  using Run = std::pair<const char*, const Outcome*>;
  for (const auto& [name, run] : {Run("first run", &first), Run("second run", &second), Run("interpreter", referee)}) {
    if (run != nullptr && run->status != Status::Result) {
      return {Verdict::Inconclusive, fmt::format("the {} gave no result: {}", name, describe(*run))};
    }
  }
  if (first.trace.is_modelled != second.trace.is_modelled) {
    return {Verdict::Inconclusive, "the interpreter only models the stages around this one"};
  }
  std::set<std::pair<Output::Sort, Slot>> keys;
  for (const Outcome* run : {&first, &second}) {
    for (const Output& output : run->outputs) keys.emplace(output.sort, output.slot);
  }
  Comparison comparison;
  for (const auto& [sort, slot] : keys) {
    const Output* a = output_at(first, sort, slot);
    const Output* b = output_at(second, sort, slot);
    Output absent;
    if (a == nullptr) absent = untouched_output(*b, inputs, first.trace.steps != 0);
    if (b == nullptr) absent = untouched_output(*a, inputs, second.trace.steps != 0);
    const Output* judged = referee != nullptr ? output_at(*referee, sort, slot) : nullptr;
    // A driver shows every built-in that is declared, and the interpreter only those that are written.
    if (referee != nullptr && judged == nullptr && sort == Output::Sort::BuiltIn && first.trace.steps == 0) continue;
    compare_outputs(a != nullptr ? *a : absent, b != nullptr ? *b : absent, judged, strictness, comparison);
  }
  const Coverage& coverage = comparison.coverage;
  if (comparison.verdict == Verdict::Same && coverage.compared_bytes() == 0 && !coverage.skipped.empty()) {
    comparison.verdict = Verdict::Inconclusive;
    comparison.detail = fmt::format("no output can be compared: {}", cause_words(coverage.main_cause()));
  }
  return comparison;
}

Comparison compare_interpreted(const Outcome& first, const Outcome& second, const Inputs& inputs) {
  Comparison defined = compare(first, second, inputs, Strictness::DefinedBytes);
  if (defined.verdict != Verdict::Different) return defined;
  Comparison bounded = compare(first, second, inputs, Strictness::WithinBounds);
  if (bounded.verdict == Verdict::Different || bounded.coverage.skipped_bytes() == defined.coverage.skipped_bytes()) {
    return bounded;
  }
  return {Verdict::Inconclusive, "only values that Vulkan leaves open differ, first in " + defined.detail};
}

}  // namespace morph::run
