#include "hunt/results/differences.h"

#include <algorithm>
#include <array>

#include "base/files.h"
#include "hunt/text/text.h"
#include "run/images/picture.h"

namespace morph::hunt {
namespace {

constexpr size_t kBytesInRow = 16;
constexpr size_t kDifferencesListed = 12;

using Differences = std::vector<run::Difference>;

// The pixels that differ are red, on a faint copy of the expected picture.
run::Picture difference_picture(const run::Output& expected, const Differences& differences) {
  run::Picture picture = run::picture_of(expected);
  for (size_t at = 0; at < picture.rgba.size(); at += 4) {
    const auto grey = static_cast<uint8_t>(190 + (picture.rgba[at] + picture.rgba[at + 1] + picture.rgba[at + 2]) / 12);
    std::ranges::copy(std::array<uint8_t, 4>{grey, grey, grey, 255}, &picture.rgba[at]);
  }
  const size_t pixel_bytes = expected.bytes.size() / (picture.rgba.size() / 4);
  for (const run::Difference& difference : differences) {
    std::ranges::copy(std::array<uint8_t, 4>{220, 20, 40, 255}, &picture.rgba[difference.byte / pixel_bytes * 4]);
  }
  return picture;
}

std::string differences_text(const run::Output& expected, const run::Output& actual, const Differences& differences) {
  std::string text = fmt::format("{}: {} wrong\n{:>8}  {:<28}{}\n", run::describe(expected),
                                 counted(differences.size(), "number"), "byte", "expected", "actual");
  for (const run::Difference& at : std::span(differences).first(std::min(differences.size(), kDifferencesListed))) {
    const run::Number number = run::number_around(expected, at.byte);
    text += at.allowed ? fmt::format("{:>8}  {:<28}{:.8g}, out by {:.3g}\n", at.byte, run::range_text(*at.allowed),
                                     at.actual, at.distance)
                       : fmt::format("{:>8}  {:<28}{}\n", number.offset, run::number_text(expected, number),
                                     run::number_text(actual, number));
  }
  return text;
}

}  // namespace

std::string outputs_text(const run::Outcome& outcome) {
  std::string text = run::describe(outcome) + "\n";
  for (const run::Output& output : outcome.outputs) {
    text += "\n" + run::describe(output);
    for (size_t byte = 0, row = 0; byte < output.bytes.size();) {
      const run::Number number = run::number_around(output, byte);
      if (byte >= row) {
        text += fmt::format("\n{:>8}:", byte);
        row = (byte / kBytesInRow + 1) * kBytesInRow;
      }
      text += " " + run::number_text(output, number);
      byte = number.offset + number.type.bytes();
    }
    text += "\n";
  }
  return text;
}

void write_differences(const std::string& prefix, const run::Outcome& expected, const Observation& seen) {
  const run::Comparison& comparison = seen.comparison;
  const run::Output* wanted = run::output_at(expected, comparison.sort, comparison.slot);
  const run::Output* actual = run::output_at(seen.actual, comparison.sort, comparison.slot);
  if (comparison.differences.empty() || wanted == nullptr || actual == nullptr) return;
  write_file(prefix + "differences.txt", differences_text(*wanted, *actual, comparison.differences));
  if (wanted->sort == run::Output::Sort::Buffer) return;
  write_file(prefix + "expected.png", run::encode_png(run::picture_of(*wanted)));
  write_file(prefix + "actual.png", run::encode_png(run::picture_of(*actual)));
  write_file(prefix + "difference.png", run::encode_png(difference_picture(*wanted, comparison.differences)));
}

}  // namespace morph::hunt
