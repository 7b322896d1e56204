#include "engine/shrink/shrink.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "base/random.h"
#include "engine/donor_files.h"
#include "engine/generate.h"
#include "support/places.h"

namespace morph::test {
namespace {

// A variant is interesting while it defines two ids that its log added.
struct PlantedIds {
  explicit PlantedIds(uint64_t seed)
      : original(read_original(bundled_shaders()[seed % bundled_shaders().size()])),
        donors(bundled_donors()),
        variant(generate(original, {.seed = seed, .steps = 500, .donors = &donors})) {
    const Module module(variant.words);
    for (Random random(seed); ids.size() < 2;) {
      const Id id = random.between(original.state.module.bound(), module.bound());
      if (module.def(id).block()) ids.push_back(id);
    }
  }

  bool operator()(const Words& words) const {
    const Module module(words);
    return module.def(ids[0]).block() && module.def(ids[1]).block();
  }

  Original original;
  Donors donors;
  Variant variant;
  Ids ids;
};

TEST(Shrink, LeavesAShortInterestingLogThatReplaysAndTestsNoModuleTwice) {
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    const PlantedIds planted(seed);
    std::vector<Words> tested;
    const ShrinkResult result = shrink(planted.original, planted.variant.log, [&](const Words& words) {
      EXPECT_EQ(validation_error(words, planted.original.validator), std::nullopt);
      if (tested.empty() || tested.back() != words) tested.push_back(words);
      return planted(words);
    });
    ASSERT_TRUE(result.start_is_interesting);
    EXPECT_TRUE(planted(result.best.words));
    EXPECT_LT(result.best.log.transformation_size(), 125);
    EXPECT_EQ(replay(planted.original, result.best.log).variant.words, result.best.words);
    // Only a result in doubt is tested again.
    EXPECT_LE(tested.size() - std::set<Words>(tested.begin(), tested.end()).size(), 1U);
    EXPECT_FALSE(result.flaky);
  }
}

TEST(Shrink, GivesTheSameResultWithAnyNumberOfJobs) {
  const PlantedIds planted(3);
  const ShrinkResult one = shrink(planted.original, planted.variant.log, std::cref(planted));
  const ShrinkResult four = shrink(planted.original, planted.variant.log, std::cref(planted), {.jobs = 4});
  EXPECT_EQ(one.best.log.SerializeAsString(), four.best.log.SerializeAsString());
  EXPECT_EQ(one.tests, four.tests);
}

TEST(Shrink, StopsAtItsLimitWithTheBestSoFar) {
  const PlantedIds planted(4);
  uint32_t tests = 0;
  const auto counted = [&](const Words& words) { return ++tests, planted(words); };
  const ShrinkResult result = shrink(planted.original, planted.variant.log, counted, {.max_tests = 5});
  EXPECT_EQ(tests, 5U);
  EXPECT_TRUE(result.stopped_early);
  EXPECT_TRUE(planted(result.best.words));
}

TEST(Shrink, SaysWhenTheStartIsNotInterestingOrTheOriginalIs) {
  const PlantedIds planted(5);
  EXPECT_FALSE(shrink(planted.original, planted.variant.log, [](const Words&) { return false; }).start_is_interesting);
  EXPECT_EQ(shrink(planted.original, planted.variant.log, [](const Words&) { return true; }).best.words,
            planted.original.words);
}

TEST(Shrink, NoticesAFlakyTestAndCopesByRepeating) {
  const PlantedIds planted(6);
  uint32_t hits = 0;
  const auto every_other_time = [&](const Words& words) { return planted(words) && hits++ % 2 == 0; };
  EXPECT_TRUE(shrink(planted.original, planted.variant.log, every_other_time, {.confirmations = 3}).flaky);

  const ShrinkResult repeated = shrink(planted.original, planted.variant.log, every_other_time, {.repeat = 2});
  EXPECT_EQ(repeated.best.words, shrink(planted.original, planted.variant.log, std::cref(planted)).best.words);
}

TEST(Shrink, DropsAStepThatAnotherOnlyNames) {
  const Original original = read_original(bundled_shaders().front());
  const Module& module = original.state.module;
  const Block entry = (*module.functions().begin()).entry();
  Log log;
  *log.mutable_provenance() = original.provenance();
  Id last = entry.id();
  for (Id fresh = module.bound(); fresh < module.bound() + 12; last = fresh++) {
    pb::TransformationSplitBlock& split = *log.add_transformation()->mutable_split_block();
    split.mutable_instruction_to_split_before()->set_base_instruction_result_id(last);
    split.mutable_instruction_to_split_before()->set_target_instruction_opcode(entry.terminator().opcode());
    split.set_fresh_id(fresh);
  }
  const ShrinkResult result =
      shrink(original, log, [&](const Words& words) { return static_cast<bool>(Module(words).block(last)); });
  ASSERT_EQ(result.start_steps, 12U);
  EXPECT_EQ(result.best.log.transformation_size(), 1);
  EXPECT_EQ(replay(original, result.best.log).variant.words, result.best.words);
}

TEST(Shrink, MovesAStepFromAddedCodeToCodeOfTheOriginal) {
  const Original original = read_original(source_folder() / "shaders" / "gcd_tiles.frag.spv");
  const auto unrolls = [](const Words& words) { return disassemble(words).find(" Unroll") != std::string::npos; };
  const Log loops = generate(original, {.seed = 1, .steps = 12, .only_kinds = {"wrap_region_in_loop"}}).log;
  const Module module(replay(original, loops).variant.words);
  uint32_t tried = 0;
  for (Id id = original.state.module.bound(); id < module.bound(); ++id) {
    if (!module.block(id).is_loop_header() || unrolls(module.words())) continue;
    Log log = loops;
    pb::TransformationSetLoopControl& hint = *log.add_transformation()->mutable_set_loop_control();
    hint.set_block_id(id);
    hint.set_loop_control(spv::LoopControlUnrollMask);
    EXPECT_EQ(shrink(original, log, unrolls).best.log.transformation_size(), 1) << id;
    ++tried;
  }
  EXPECT_GT(tried, 0U);
}

TEST(Shrink, CutsTheBodyOfADonatedFunction) {
  const Original original = read_original(bundled_shaders().front());
  const Donors donors = bundled_donors();
  const Variant variant =
      generate(original, {.seed = 1, .steps = 300, .donors = &donors, .only_kinds = {"add_function"}});
  const pb::TransformationAddFunction& largest =
      std::ranges::max_element(variant.log.transformation(), {}, [](const pb::Transformation& step) {
        return step.add_function().instruction_size();
      })->add_function();
  ASSERT_GT(largest.instruction_size(), 40);
  const Id function = largest.instruction(0).result_id();
  const ShrinkResult result = shrink(
      original, variant.log, [&](const Words& words) { return static_cast<bool>(Module(words).function(function)); });
  EXPECT_LT(result.best.log.transformation().rbegin()->add_function().instruction_size(),
            largest.instruction_size() / 2);
}

}  // namespace
}  // namespace morph::test
