#include "engine/generate.h"

#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <map>
#include <set>
#include <sstream>

#include "base/error.h"
#include "engine/diff.h"
#include "engine/donor_files.h"
#include "engine/sentence.h"
#include "hunt/soak/soak.h"
#include "kinds/registry.h"
#include "log/log_file.h"
#include "run/run_facts.h"
#include "run/subject.h"
#include "spirv/environment.h"
#include "support/places.h"

namespace morph::test {
namespace {

class Soak : public testing::TestWithParam<size_t> {};

constexpr size_t kSoakSlices = 4;

TEST_P(Soak, VariantsAndSubsequencesAreValidReplayAndKeepTheirResult) {
  const Donors donors = bundled_donors();
  const std::vector<Path> shaders = bundled_shaders();
  for (size_t at = GetParam(); at < shaders.size(); at += kSoakSlices) {
    const hunt::SoakTally tally =
        hunt::soak(read_original(shaders[at]),
                   {.generate = {.seed = at, .donors = &donors, .features = at % 3 != 0 ? every_feature() : Features()},
                    .corruptions = 1});
    for (const hunt::SoakFault& fault : tally.faults) ADD_FAILURE() << shaders[at] << ": " << fault.problem;
    EXPECT_EQ(tally.judged, 2U) << shaders[at];
    EXPECT_GE(tally.kinds_in_variant[0], 15U) << shaders[at];
  }
}

INSTANTIATE_TEST_SUITE_P(BundledShaders, Soak, testing::Range(size_t{0}, kSoakSlices));

TEST(Generate, TheSoakCatchesAStepThatRestsOnAFalseFact) {
  Original original = read_original(bundled_shader_folder() / "bit_mixer.ssa.frag.spv");
  pb::FactSequence lies;
  for (const Function function : original.state.module.functions()) {
    for (const Block block : function.blocks()) {
      if (!block.is_entry()) lies.add_fact()->mutable_block_is_dead_fact()->set_block_id(block.id());
    }
  }
  add_facts(original, lies, "the test");
  EXPECT_EQ(hunt::soak(original, {.generate = {.seed = 1, .steps = 20}}).faults.size(), 1U);
}

TEST(Generate, ASeedFixesTheVariantAndStepsFixItsLength) {
  const Original original = read_original(bundled_shaders().front());
  const Variant variant = generate(original, {.seed = 7, .steps = 123});
  EXPECT_EQ(variant.log.transformation_size(), 123);
  EXPECT_EQ(variant.log.provenance().seed(), 7U);
  EXPECT_EQ(generate(original, {.seed = 7, .steps = 123}).words, variant.words);
  EXPECT_NE(generate(original, {.seed = 8, .steps = 123}).words, variant.words);
}

TEST(Generate, EveryKindIsProposedExplainedAndWrittenAsProtobufWritesJson) {
  const Donors donors = bundled_donors();
  std::set<std::string_view> seen;
  uint64_t seed = 0;
  for (const Path& shader : bundled_shaders()) {
    Original original = read_original(shader);
    run::bind_to_run(original, run::bind_to_made_up_inputs(original, 0, 4));
    const Variant variant = generate(original, {.seed = ++seed,
                                                .steps = 2500,
                                                .donors = &donors,
                                                .features = every_feature(),
                                                .inexact_floats = true,
                                                .all_proposers = true});
    for (const pb::Transformation& step : variant.log.transformation()) {
      if (seen.insert(kind_of(step)->name).second) {
        EXPECT_TRUE(sentence_for(step).ends_with('.')) << sentence_for(step);
      }
    }
    std::string expected;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(variant.log, &expected).ok());
    std::string json = log_as_json(variant.log);
    std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
    EXPECT_TRUE(json == expected) << shader;
  }
  // Every bundled shader has the basic types already.
  const Original empty = make_original("empty", assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main"
    %void = OpTypeVoid
    %void_fn = OpTypeFunction %void
    %main = OpFunction %void None %void_fn
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)",
                                                         "empty"));
  const Variant grown = generate(empty, {.all_proposers = true});
  for (const pb::Transformation& step : grown.log.transformation()) seen.insert(kind_of(step)->name);
  for (const RegisteredKind& entry : all_kinds()) EXPECT_TRUE(seen.contains(entry.name)) << entry.name;
}

TEST(Generate, TheJsonLogPassesOverUnknownFieldsOfEveryWireType) {
  using namespace std::string_view_literals;
  pb::Transformation step;
  // Field 15 as a varint, 8 bytes, a string, a group that holds a field 1, and 4 bytes.
  const std::string unknown("\x78\x81\x01\x79....,,,,\x7a\x02xy\x7b\x08\x09\x7c\x7d...."sv);
  ASSERT_TRUE(step.mutable_add_type_boolean()->ParseFromString(unknown + "\x08\x07"));
  Log log;
  *log.add_transformation() = *log.add_transformation() = step;
  EXPECT_EQ(
      log_as_json(log),
      "{\"transformation\": [\n  {\"addTypeBoolean\":{\"freshId\":7}},\n  {\"addTypeBoolean\":{\"freshId\":7}}\n]}\n");
}

TEST(Generate, FollowUpsNameKinds) {
  for (const RegisteredKind& entry : all_kinds()) {
    std::istringstream names(entry.kind->info.follow_ups);
    for (std::string name; names >> name;) EXPECT_NE(kind_named(name), nullptr) << entry.name << ": " << name;
  }
}

TEST(Generate, TheDiffHoldsBothModulesAndLittleElse) {
  const Original original = read_original(bundled_shaders().front());
  const Variant variant = generate(original, {.seed = 2, .steps = 30});
  std::map<char, size_t> marks;
  for (const DiffLine& line : diff_modules(original.words, variant.words)) ++marks[line.mark];
  EXPECT_EQ(marks[' '] + marks['-'], original.state.module.size() + original.state.module.function_rows() - 1);
  const Module module(variant.words);
  EXPECT_EQ(marks[' '] + marks['+'], module.size() + module.function_rows() - 1);
  EXPECT_GT(marks[' '], marks['-']);
}

}  // namespace
}  // namespace morph::test
