// Older assemblers lack untyped pointers, so this case cannot be in a .steps file.

#include <gtest/gtest.h>

#include "engine/original.h"
#include "kinds/registry.h"
#include "kinds/step_file.h"

namespace morph::test {
namespace {

TEST(OutlineFunction, MakesNoParameterOfAnUntypedPointer) {
  if (op_info("OpTypeUntypedPointerKHR") == nullptr) GTEST_SKIP() << "these SPIRV-Headers lack untyped pointers";
  const StepCase step_case{.module = R"(; Version: 1.3
    OpCapability Shader
    OpCapability UntypedPointersKHR
    OpExtension "SPV_KHR_untyped_pointers"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %Data Block
    OpMemberDecorate %Data 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    %void = OpTypeVoid
    %void_fn = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %Data = OpTypeStruct %uint
    %pointer = OpTypeUntypedPointerKHR StorageBuffer
    %data = OpUntypedVariableKHR %pointer StorageBuffer %Data
    %main = OpFunction %void None %void_fn
    %entry = OpLabel
    %member = OpUntypedAccessChainKHR %pointer %Data %data %zero
    OpBranch %region
    %region = OpLabel
    OpStore %member %zero
    OpReturn
    OpFunctionEnd)"};
  IdNames names;
  State state = original_of(step_case, names).state;
  pb::Transformation step;
  parse_message(R"(outline_function { entry_block: %region exit_block: %region new_function_id: %new
    new_function_struct_return_type_id: %Result new_function_type_id: %type new_function_region_entry_block: %start
    new_caller_result_id: %call new_callee_result_id: %result input_id_to_fresh_id { first: %member second: %p } })",
                state.module, names, step);
  EXPECT_STREQ(apply_step(state, step).name, "pointer_is_untyped");
}

}  // namespace
}  // namespace morph::test
