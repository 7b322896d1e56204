#include "run/subject.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "engine/donor_files.h"

namespace morph::run {
namespace {

// Writes 1 to the first component of its output, and stores `%result`, which `middle` makes from that `%colour`.
Original half_written_colour(const std::string& middle) {
  return make_original("test", assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %out
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %out Location 0
    %void = OpTypeVoid
    %void_fn = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %uvec2 = OpTypeVector %uint 2
    %zeros = OpConstantNull %uvec2
    %out_ptr = OpTypePointer Output %uvec2
    %out = OpVariable %out_ptr Output
    %main = OpFunction %void None %void_fn
    %entry = OpLabel
    %old = OpLoad %uvec2 %out
    %colour = OpCompositeInsert %uvec2 %one %old 0
    %result = )" + middle + R"(
    OpStore %out %result
    OpReturn
    OpFunctionEnd)",
                                        "test"));
}

TEST(JudgeVariant, LetsAVariantComputeWithAnUnsetComponentButNotSpreadIt) {
  Original original = half_written_colour("OpCopyObject %uvec2 %colour");
  const Inputs inputs = bind_to_made_up_inputs(original, 0, 2);
  const Outcome expected = interpret(original.state.module, inputs);
  const auto verdict = [&](const char* middle) {
    return judge_variant(half_written_colour(middle).state, inputs, expected).verdict;
  };
  EXPECT_EQ(verdict("OpIAdd %uvec2 %colour %zeros"), Comparison::Verdict::Same);
  EXPECT_EQ(verdict("OpIAdd %uvec2 %colour %old"), Comparison::Verdict::Different);
}

TEST(BindToInputs, TurnsUniformValuesIntoFactsAndRefusesAContradiction) {
  Original with_facts = read_original(bundled_shader_folder() / "ray_grid.frag.spv");
  Original bare = make_original("bare", with_facts.words);
  const Inputs inputs = bind_to_made_up_inputs(bare, 1, 2);
  EXPECT_EQ(bare.facts.fact_size(), 8);
  EXPECT_THROW(bind_to_inputs(with_facts, inputs, "inputs"), Error);
}

}  // namespace
}  // namespace morph::run
