// SPIRV-Tools 2023.1 does not know maximal reconvergence, so this case cannot stand in a .steps file.

#include <gtest/gtest.h>

#include <algorithm>

#include "engine/original.h"
#include "kinds/registry.h"
#include "kinds/step_file.h"

namespace morph::test {
namespace {

TEST(FunctionCall, BringsInOnlyCodeThatCanReconvergeMaximally) {
  std::string text = R"(; Version: 1.3
    OpCapability Shader | OpMemoryModel Logical GLSL450 | OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid | %void_fn = OpTypeFunction %void | %bool = OpTypeBool | %true = OpConstantTrue %bool
    %main = OpFunction %void None %void_fn | %entry = OpLabel | OpReturn | OpFunctionEnd
    %callee = OpFunction %void None %void_fn | %start = OpLabel
    OpSelectionMerge %end None | OpBranchConditional %true %left %both
    %left = OpLabel | OpBranch %both | %both = OpLabel | OpBranch %end | %end = OpLabel | OpReturn | OpFunctionEnd
  )";
  std::ranges::replace(text, '|', '\n');
  IdNames names;
  State state = make_original("the case", assemble(names.to_numbers(text, "%"), "the case")).state;
  const Function main = *state.module.functions().begin();
  state.facts.livesafe_functions.insert(main.next().id());

  pb::Transformation step;
  step.mutable_function_call()->set_callee_id(main.next().id());
  step.mutable_function_call()->set_fresh_id(state.module.bound());
  *step.mutable_function_call()->mutable_instruction_to_insert_before() = describe(main.entry().terminator());
  State ordinary = state;
  EXPECT_STREQ(apply_step(ordinary, step).name, nullptr);

  constexpr Word kMaximallyReconverges = 6023;
  state.module.add(Position::end_of(Section::ExecutionModes), spv::OpExecutionMode, 0, 0,
                   {main.id(), kMaximallyReconverges});
  EXPECT_STREQ(apply_step(state, step).name, "callee_cannot_reconverge");
}

}  // namespace
}  // namespace morph::test
