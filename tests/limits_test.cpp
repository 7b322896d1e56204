// Inputs at and past the limits, and shapes on which a plain walk would never end.

#include "base/limits.h"

#include <gtest/gtest.h>
#include <sqlite3.h>

#include "base/error.h"
#include "engine/donor_files.h"
#include "engine/render_red.h"
#include "engine/replay.h"
#include "hunt/results/results.h"
#include "hunt/text/text.h"
#include "log/log_file.h"
#include "run/inputs/make_inputs.h"
#include "run/interface/layout.h"
#include "spirv/declaration_limits.h"
#include "spirv/module_file.h"
#include "spirv/nesting_limit.h"

namespace morph::test {
namespace {

testing::AssertionResult refuses_with(const std::function<void()>& read, std::string_view cause) {
  try {
    read();
  } catch (const Error& error) {
    return testing::AssertionResult(std::string_view(error.what()).find(cause) != std::string_view::npos)
           << error.what();
  }
  return testing::AssertionFailure() << "it was accepted";
}

// Declares %link1 to %link<count>. In `link`, {0} is the one before.
std::string chain_of(uint32_t count, std::string_view link) {
  std::string text;
  for (uint32_t at = 0; at < count; ++at) {
    text += fmt::format("%link{} = {}\n", at + 1, fmt::format(fmt::runtime(link), fmt::format("%link{}", at)));
  }
  return text;
}

std::string shader_declaring(std::string_view globals, std::string_view interface_and_annotations = "") {
  return fmt::format(R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" {}
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    {}
    %main = OpFunction %void None %signature
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)",
                     interface_and_annotations, globals);
}

Original original_declaring(const std::string& globals) {
  return make_original("it", assemble(shader_declaring(globals), "it", "spv1.3"));
}

TEST(Limits, DeclarationsNestOnlySoDeep) {
  const auto arrays = [](uint32_t depth) {
    return original_declaring("%link0 = OpTypeFloat 32\n" + chain_of(depth - 1, "OpTypeArray {0} %one"));
  };
  EXPECT_NO_THROW(arrays(kMaxDeclarationDepth));
  EXPECT_TRUE(refuses_with([&] { arrays(kMaxDeclarationDepth + 1); }, "nested deeper than the limit of 1024"));
  const std::string sums = chain_of(kMaxDeclarationDepth, "OpSpecConstantOp %uint IAdd {0} %one");
  EXPECT_TRUE(refuses_with([&] { original_declaring("%link0 = OpSpecConstant %uint 1\n" + sums); }, "nested deeper"));
}

TEST(Limits, DeeplyNestedControlFlowIsRefusedBeforeItIsValidated) {
  const auto selections = [](uint32_t count, bool are_nested) {
    std::string text = "%top0 = OpLabel\n";
    for (uint32_t at = 0; at < count; ++at) {
      const std::string merge = fmt::format("%{}{}", are_nested ? "end" : "top", at + 1);
      text += fmt::format("OpSelectionMerge {0} None OpBranchConditional %true %top{1} {0} %top{1} = OpLabel\n", merge,
                          at + 1);
    }
    return assemble(text, "it", "spv1.3");
  };
  EXPECT_NO_THROW(check_nesting_limit(selections(kMaxNesting, true), "it"));
  EXPECT_NO_THROW(check_nesting_limit(selections(600, false), "it"));
  EXPECT_TRUE(
      refuses_with([&] { make_original("it", selections(kMaxNesting + 1, true)); }, "deeper than the limit of 256"));
}

TEST(Limits, AFaultUnderADebugSourceWithNoTextIsAnOrdinaryError) {
  const Words module = assemble(R"(OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main"
    %file = OpString "a.vert"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %source = OpExtInst %void %debug DebugSource %file
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %line = OpExtInst %void %debug DebugLine %source %one %one %one %one
    %bad = OpFAdd %uint %one %one
    OpReturn
    OpFunctionEnd)",
                                "it", "spv1.3");
  EXPECT_TRUE(refuses_with([&] { make_original("it", module); }, "it: not valid"));
}

TEST(Limits, AnIntegersSignednessIsZeroOrOne) {
  EXPECT_NO_THROW(original_declaring("%signed = OpTypeInt 32 1\n"));
  EXPECT_TRUE(refuses_with([] { original_declaring("%odd = OpTypeInt 32 2\n"); }, "has the signedness 2, not 0 or 1"));
}

TEST(Limits, ATypeThatDoublesAtEachLevelIsRefusedBeforeItIsValidated) {
  const auto doubling = [](uint32_t levels) {
    return "%link0 = OpTypeFloat 32\n" + chain_of(levels, "OpTypeStruct {0} {0}");
  };
  EXPECT_NO_THROW(check_declaration_limits(assemble(shader_declaring(doubling(19)), "it", "spv1.3"), "it"));
  EXPECT_TRUE(refuses_with([&] { original_declaring(doubling(20)); }, "unfolds to more than the limit"));
  EXPECT_TRUE(refuses_with([&] { assemble(shader_declaring(doubling(60)), "it"); }, "unfolds to more than the limit"));
}

TEST(Limits, NoStepDeclaresSuchAType) {
  const Original original = original_declaring("");
  const Id first = original.state.module.bound();
  Log log;
  for (Id part = original.state.module.find(spv::OpTypeInt, 0, {32, 0}), id = first; id < first + 2; part = id++) {
    auto& step = *log.add_transformation()->mutable_add_type_struct();
    step.set_fresh_id(id);
    assign(step.mutable_member_type_id(), Words(2000, part));
  }
  const Replay result = replay(original, log);
  ASSERT_EQ(result.skipped.size(), 1U);
  EXPECT_EQ(result.skipped[0].rule, "type_too_large");
}

TEST(Limits, ALengthWhoseOperationsShareOperandsIsWorkedOut) {
  const Original original = original_declaring("%link0 = OpSpecConstant %uint 3\n" +
                                               chain_of(80, "OpSpecConstantOp %uint BitwiseOr {0} {0}") +
                                               "%array = OpTypeArray %uint %link80 %block = OpTypeStruct %array");
  Inst last;
  for (const Inst inst : original.state.module.section(Section::Globals)) last = inst;
  EXPECT_EQ(run::specialised_value(last.def(0).def(1), {}), 3U);
}

TEST(Limits, AHugeArrayThatTakesNoLocationHasNoInputs) {
  const Module module(assemble(shader_declaring(R"(%many = OpConstant %uint 4000000000
      %empty = OpTypeStruct
      %row = OpTypeArray %empty %many
      %table = OpTypeArray %row %many
      %pointer = OpTypePointer Input %table
      %in = OpVariable %pointer Input)",
                                                "%in OpDecorate %in Location 0"),
                               "it", "spv1.3"));
  EXPECT_TRUE(run::make_inputs(module).locations.empty());
}

TEST(Limits, ForceRenderRedNeedsRoomForItsIds) {
  Words words = read_module_file(bundled_shader_folder() / "bit_mixer.frag.spv");
  words[3] = kMaxIdBound;
  EXPECT_TRUE(refuses_with([&] { force_render_red(make_original("it", words)); }, "it: its id bound leaves no room"));
}

TEST(Limits, StepsAreCountedBeforeTheyAreRead) {
  std::string wire;
  std::string json = R"({"transformation": [)";
  for (uint32_t step = 0; step <= kMaxSteps; ++step) {
    wire.append("\n\0", 2);
    json += "{},";
  }
  // Both are cut off, which reading would find.
  EXPECT_TRUE(refuses_with([&] { decode_log(wire + "\n", "it"); }, "it: it lists more than the limit of 1000000"));
  EXPECT_TRUE(refuses_with([&] { decode_log(json, "it"); }, "it: it lists more than the limit of 1000000"));
  EXPECT_TRUE(refuses_with([&] { decode_log(wire.substr(2) + "\n", "it"); }, "cut off"));
}

TEST(Limits, NoJsonFileNestsDeeply) {
  const ScratchFolder scratch;
  const Path file = scratch.path() / "finding.json";
  write_file(file, R"({"targets": )" + std::string(100'000, '[') + std::string(100'000, ']') + "}");
  const std::string cause = "finding.json: it is nested more than 32 deep";
  EXPECT_TRUE(refuses_with([&] { read_log(file); }, cause));
  EXPECT_TRUE(refuses_with([&] { read_facts(file); }, cause));
  EXPECT_TRUE(refuses_with([&] { hunt::read_config(file, {}); }, cause));
  EXPECT_TRUE(refuses_with([&] { hunt::read_finding(scratch.path()); }, cause));

  const std::string brackets = "\"" + std::string(40, '[');
  write_file(file, R"({"targets": [{"target": "spirv-opt", "ignore": ["\)" + brackets + R"("]}]})");
  EXPECT_EQ(hunt::read_config(file, {}).at(0).ignore.at(0), brackets);
}

TEST(Limits, AStoreRunsNoQueryOfItsOwn) {
  const ScratchFolder scratch;
  hunt::write_tallies(scratch.path(), {});
  sqlite3* store = nullptr;
  sqlite3_open((scratch.path() / hunt::kStoreName).c_str(), &store);
  const char* endless = R"(DROP TABLE kinds; CREATE VIEW kinds AS
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT 'load' AS name, i AS steps FROM n)";
  EXPECT_EQ(sqlite3_exec(store, endless, nullptr, nullptr, nullptr), SQLITE_OK);
  sqlite3_close(store);
  EXPECT_TRUE(refuses_with([&] { hunt::read_results(scratch.path()); }, hunt::kStoreName));
}

TEST(Limits, AnyStoredDurationCanBeShown) {
  EXPECT_EQ(hunt::duration_text(-1e308), "0s");
  EXPECT_EQ(hunt::duration_text(1e308), hunt::duration_text(1e300));
}

}  // namespace
}  // namespace morph::test
