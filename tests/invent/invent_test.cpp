#include "invent/invent.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "base/error.h"
#include "base/random.h"
#include "invent/model/bounded.h"
#include "invent/operations/apply.h"
#include "run/comparison/compare.h"
#include "run/inputs/inputs_file.h"
#include "run/interpreter/interpreter.h"

namespace morph::test {
namespace {

invent::Invention invented(uint64_t seed, const std::string& allow, uint32_t instructions = 250) {
  return invent::invent({.seed = seed, .allowed = invent::parse_allowed({allow}), .instructions = instructions});
}

// Where each instruction starts.
std::vector<size_t> instruction_starts(const Words& words) {
  std::vector<size_t> starts;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) starts.push_back(at);
  return starts;
}

void expect_forecast_holds(const invent::Forecast& forecast, const run::Outcome& outcome) {
  const auto buffer = std::ranges::find_if(outcome.outputs, [&](const run::Output& output) {
    return output.sort == run::Output::Sort::Buffer && output.slot == forecast.slot;
  });
  ASSERT_NE(buffer, outcome.outputs.end());
  uint64_t bits = 0;
  std::memcpy(&bits, &buffer->bytes.at(forecast.offset), forecast.width / 8);
  if (!forecast.is_float) {
    EXPECT_EQ(bits, forecast.bits) << "at offset " << forecast.offset;
    return;
  }
  const invent::Bounded real = invent::decode_float(bits, forecast.width);
  // It refuses what is all but zero.
  const double value = real.is_refused() ? 0 : real.value;
  EXPECT_TRUE(value >= forecast.low && value <= forecast.high) << value << " at offset " << forecast.offset;
}

// The inventor and the interpreter share no arithmetic, so each checks the other.
TEST(Invent, ShadersAreValidAndDefinedAndComputeWhatWasForecast) {
  size_t forecasts = 0;
  for (uint64_t seed = 1; seed <= 120; ++seed) {
    SCOPED_TRACE(seed);
    const invent::Invention invention =
        invented(seed, seed % 4 == 0 ? "none" : "all,scalar-layout,before-legalization");
    ASSERT_EQ(validation_error(invention.words, invention.validator), std::nullopt);
    const run::Outcome outcome = run::interpret(Module(invention.words), invention.inputs);
    ASSERT_EQ(outcome.status, run::Status::Result) << outcome.reason;
    for (const invent::Forecast& forecast : invention.forecasts) expect_forecast_holds(forecast, outcome);
    forecasts += invention.forecasts.size();
  }
  EXPECT_GT(forecasts, 2000U);
}

TEST(Invent, EveryStageGivesSomethingToCompare) {
  for (uint64_t seed = 0; seed < 12 * invent::kStageCount; ++seed) {
    const auto stage = static_cast<invent::Stage>(seed % invent::kStageCount);
    SCOPED_TRACE(invent::invention_name(seed, stage));
    const invent::Invention invention = invent::invent({seed, invent::parse_allowed({"all"}), stage, 200});
    ASSERT_EQ(validation_error(invention.words, invention.validator), std::nullopt);
    const run::Outcome outcome = run::interpret(Module(invention.words), invention.inputs);
    const run::Comparison itself = run::compare(outcome, outcome, invention.inputs, run::Strictness::WithinBounds);
    ASSERT_GT(itself.coverage.compared_bytes(), 0U) << itself.detail;
    for (const invent::Forecast& forecast : invention.forecasts) expect_forecast_holds(forecast, outcome);
    EXPECT_EQ(invent::parse_stage(invent::stage_name(stage)), stage);
  }
}

TEST(Invent, MostPlantedFaultsAreSeen) {
  const std::map<Word, Word> wrong = {{spv::OpISub, spv::OpIAdd},
                                      {spv::OpBitwiseAnd, spv::OpBitwiseOr},
                                      {spv::OpBitwiseOr, spv::OpBitwiseAnd},
                                      {spv::OpFSub, spv::OpFAdd},
                                      {spv::OpIEqual, spv::OpINotEqual},
                                      {spv::OpFOrdLessThan, spv::OpFOrdGreaterThanEqual},
                                      {spv::OpShiftLeftLogical, spv::OpShiftRightLogical}};
  constexpr run::DeviceChoices kDevice = run::kInterpreterDevice;
  uint32_t planted = 0;
  uint32_t seen = 0;
  for (uint64_t seed = 1; seed <= 60; ++seed) {
    invent::Invention invention = invented(seed, "all");
    std::vector<size_t> places = instruction_starts(invention.words);
    std::erase_if(places, [&](size_t at) { return !wrong.contains(invention.words[at] & 0xffff); });
    if (places.empty()) continue;
    const run::Outcome good = run::interpret(Module(invention.words), invention.inputs, {.device = kDevice});
    Word& first = invention.words[Random(seed).pick(places)];
    first = (first & ~0xffffU) | wrong.at(first & 0xffff);
    const run::Outcome bad =
        run::interpret(Module(invention.words), invention.inputs, {.fuel = 200'000, .device = kDevice});
    ++planted;
    seen +=
        run::compare(good, bad, invention.inputs, run::Strictness::Refines).verdict != run::Comparison::Verdict::Same;
  }
  EXPECT_GT(planted, 40U);
  EXPECT_GT(100 * seen, 75 * planted);
}

TEST(Invent, NearlyEveryOperationIsDrawn) {
  std::set<std::pair<Word, Word>> drawn;
  for (uint64_t seed = 1; seed <= 120; ++seed) {
    const Words words = invented(seed, "all", 600).words;
    for (const size_t at : instruction_starts(words)) {
      const Word opcode = words[at] & 0xffff;
      drawn.emplace(opcode, opcode == spv::OpExtInst ? words[at + 4] : 0);
    }
  }
  const auto missing = std::ranges::count_if(invent::operations(), [&](const invent::Operation& row) {
    return !drawn.contains({row.code.opcode, row.code.extended});
  });
  EXPECT_LT(missing, 15);
}

TEST(Invent, ASeedGivesOneShaderAndItsInputsSurviveJson) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const invent::Invention invention = invented(seed, "all");
    EXPECT_EQ(invention.words, invented(seed, "all").words);
    EXPECT_NE(invention.words, invented(seed + 1, "all").words);
    const Module module(invention.words);
    EXPECT_TRUE(run::parse_inputs(run::inputs_as_json(module, invention.inputs), "saved", module).inputs ==
                invention.inputs)
        << seed;
  }
}

TEST(Invent, ItKeepsWithinWhatIsAllowed) {
  // These need nothing of a device.
  const std::set<Word> free = {spv::CapabilityShader,           spv::CapabilitySampled1D,     spv::CapabilityImage1D,
                               spv::CapabilityImageBuffer,      spv::CapabilitySampledBuffer, spv::CapabilityImageQuery,
                               spv::CapabilityDerivativeControl};
  std::set<Word> others;
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    const invent::Invention invention = invented(seed, "spv1.1,Int16");
    EXPECT_LE(invention.words[1], spirv_version(1, 1));
    for (const size_t at : instruction_starts(invention.words)) {
      const Word opcode = invention.words[at] & 0xffff;
      EXPECT_NE(opcode, spv::OpExtension);
      if (opcode == spv::OpCapability && !free.contains(invention.words[at + 1]))
        others.insert(invention.words[at + 1]);
    }
  }
  EXPECT_EQ(others, std::set<Word>{spv::CapabilityInt16});
}

TEST(Invent, AFeatureWithNoChanceIsLeftOut) {
  invent::Options options{.stage = invent::Stage::Fragment, .instructions = 250};
  const auto count_textures = [&] {
    uint32_t count = 0;
    for (options.seed = 1; options.seed <= 15; ++options.seed) {
      const invent::Invention invention = invent::invent(options);
      EXPECT_EQ(invention.stage, invent::Stage::Fragment);
      count += invention.features.has(invent::Feature::Textures);
    }
    return count;
  };
  EXPECT_GT(count_textures(), 3U);
  options.feature_percents.assign(invent::kFeatures.size(), 100);
  options.feature_percents[static_cast<size_t>(invent::Feature::Textures)] = 0;
  EXPECT_EQ(count_textures(), 0U);
}

TEST(Invent, AllLeavesOutWhatNeedsAValidatorFlag) {
  const invent::Allowed all = invent::parse_allowed({"all"});
  EXPECT_TRUE(all.features.has(invent::Feature::DebugInfo));
  EXPECT_FALSE(all.features.has(invent::Feature::ScalarLayout));
  EXPECT_EQ(invent::parse_allowed({"all", "spv1.4"}).highest_version, spirv_version(1, 4));
  EXPECT_EQ(invent::parse_allowed({"VulkanMemoryModel"}).highest_version, spirv_version(1, 5));
}

TEST(Invent, BadOptionsAreRefused) {
  EXPECT_THROW(invent::parse_allowed({"Int7"}), Error);
  EXPECT_THROW(invent::parse_allowed({"spv1.0,GroupNonUniformVote"}), Error);
  EXPECT_THROW(invent::parse_stage("kernel"), Error);
  EXPECT_THROW(invent::invent({.instructions = invent::kMostInstructions + 1}), Error);
}

}  // namespace
}  // namespace morph::test
