#include "run/comparison/compare.h"

#include <gtest/gtest.h>

#include <optional>

namespace morph::run {
namespace {

Outcome buffer_outcome(uint8_t second_word, std::optional<Certainty> certainty = std::nullopt) {
  Output output{.slot = {0, 1}, .bytes = {1, 0, 0, 0, second_word, 0, 0, 0}};
  if (certainty) {
    output.certainty.assign(4, Certainty::Exact);
    output.certainty.resize(8, *certainty);
    output.causes.resize(4);
    output.causes.resize(8, *certainty == Certainty::Exact ? Cause::None : Cause::Order);
  }
  return {.outputs = {output}};
}

std::string compared(const Outcome& first, const Outcome& second, Strictness strictness = Strictness::WithinBounds,
                     const Outcome* referee = nullptr) {
  const Inputs inputs{.buffers = {{{0, 1}, buffer_outcome(2).outputs[0].bytes}}};
  const Comparison comparison = compare(first, second, inputs, strictness, referee);
  return comparison.verdict == Comparison::Verdict::Same ? "same" : comparison.detail;
}

TEST(Compare, SaysWhereAndBothValues) {
  EXPECT_EQ(compared(buffer_outcome(2), buffer_outcome(2)), "same");
  EXPECT_EQ(compared(buffer_outcome(2), buffer_outcome(3)),
            "buffer at set 0, binding 1, byte 4: 2 (0x00000002) against 3 (0x00000003)");
}

TEST(Compare, StrictnessDecidesWhetherInexactBytesCount) {
  const Outcome inexact = buffer_outcome(2, Certainty::Inexact);
  EXPECT_EQ(compared(inexact, buffer_outcome(3)), "same");
  EXPECT_EQ(compared(buffer_outcome(4), buffer_outcome(3), Strictness::WithinBounds, &inexact), "same");
  EXPECT_NE(compared(inexact, buffer_outcome(3, Certainty::Inexact), Strictness::DefinedBytes), "same");
}

TEST(Compare, AByteMayBecomeDefinedButNotUndefined) {
  const Outcome undefined = buffer_outcome(2, Certainty::Undefined);
  const Outcome defined = buffer_outcome(2, Certainty::Exact);
  EXPECT_EQ(compared(undefined, defined, Strictness::DefinedBytes), "same");
  EXPECT_EQ(compared(buffer_outcome(7), undefined), "same");
  EXPECT_TRUE(compared(defined, undefined, Strictness::DefinedBytes).ends_with("against undefined"));
}

TEST(Compare, AMissingBufferIsUnchanged) {
  EXPECT_EQ(compared(buffer_outcome(2), Outcome()), "same");
  EXPECT_NE(compared(buffer_outcome(3), Outcome()), "same");
}

TEST(Compare, IsInconclusiveWithNothingToJudge) {
  EXPECT_EQ(compared(buffer_outcome(2), {Status::Crash, "SIGSEGV"}), "the second run gave no result: crash: SIGSEGV");
  Outcome loose = buffer_outcome(2);
  loose.outputs[0].certainty.assign(8, Certainty::Inexact);
  loose.outputs[0].causes.assign(8, Cause::Order);
  EXPECT_EQ(compared(loose, buffer_outcome(3)), "no output can be compared: the order of atomics");
}

TEST(NumberText, FollowsTheFormat) {
  const auto text_in = [](spv::ImageFormat format) {
    const Output output{.sort = Output::Sort::Image, .format = format, .bytes = {0, 0, 0xc0, 0xbf}};
    return number_text(output, number_around(output, 0));
  };
  EXPECT_EQ(text_in(spv::ImageFormatR32f), "-1.5");
  EXPECT_EQ(text_in(spv::ImageFormatRgba32ui), "3217031168");
  EXPECT_EQ(text_in(spv::ImageFormatRgba32i), "-1077936128");
}

}  // namespace
}  // namespace morph::run
