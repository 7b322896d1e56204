#include "analysis/operands.h"

#include <gtest/gtest.h>

#include "edit/values/definedness.h"
#include "kinds/step_file.h"
#include "spirv/tools.h"

namespace morph::test {
namespace {

constexpr const char* kModuleForOperands = R"(
  ; Version: 1.3
  OpCapability Shader
  OpCapability VariablePointers
  OpCapability ShaderNonUniform
  OpCapability GroupNonUniformBallot
  OpCapability GroupNonUniformClustered
  OpExtension "SPV_EXT_descriptor_indexing"
  OpExtension "SPV_KHR_non_semantic_info"
  %notes = OpExtInstImport "NonSemantic.Notes"
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main"
  OpDecorate %Block Block
  OpDecorate %varying NonUniform
  %void = OpTypeVoid
  %int = OpTypeInt 32 1
  %uint = OpTypeInt 32 0
  %float = OpTypeFloat 32
  %ivec2 = OpTypeVector %int 2
  %vec2 = OpTypeVector %float 2
  %vec4 = OpTypeVector %float 4
  %one = OpConstant %int 1
  %two = OpConstant %uint 2
  %minus = OpConstant %int -1
  %undef = OpUndef %int
  %offset = OpConstantNull %ivec2
  %at = OpConstantNull %vec2
  %Array = OpTypeArray %int %two
  %Block = OpTypeStruct %int %Array
  %Blocks = OpTypeArray %Block %two
  %Image = OpTypeImage %float 2D 0 0 0 1 Unknown
  %Attachment = OpTypeImage %float SubpassData 0 0 0 2 Unknown
  %Sampler = OpTypeSampler
  %Sampled = OpTypeSampledImage %Image
  %Blocks_ptr = OpTypePointer StorageBuffer %Blocks
  %Block_ptr = OpTypePointer StorageBuffer %Block
  %int_ptr = OpTypePointer StorageBuffer %int
  %local_ptr = OpTypePointer Function %int
  %blocks = OpVariable %Blocks_ptr StorageBuffer
  %image = OpUndef %Image
  %sampler = OpUndef %Sampler
  %attachment = OpUndef %Attachment
  %main_fn = OpTypeFunction %void
  %callee_fn = OpTypeFunction %void %local_ptr %int
  %callee = OpFunction %void None %callee_fn
  %by_pointer = OpFunctionParameter %local_ptr
  %by_value = OpFunctionParameter %int
  %callee_entry = OpLabel
  OpReturn
  OpFunctionEnd
  %main = OpFunction %void None %main_fn
  %entry = OpLabel
  %local = OpVariable %local_ptr Function
  %written = OpVariable %local_ptr Function
  %chain = OpAccessChain %int_ptr %blocks %one %one %one
  %block = OpInBoundsAccessChain %Block_ptr %blocks %one
  %member = OpInBoundsAccessChain %int_ptr %block %one %one
  %stepped = OpPtrAccessChain %int_ptr %block %one %one %one
  %atomic = OpAtomicIAdd %int %chain %two %two %one
  %sampled = OpSampledImage %Sampled %image %sampler
  %gather = OpImageGather %vec4 %sampled %at %one ConstOffset %offset
  %subpass = OpImageRead %vec4 %attachment %offset
  %broadcast = OpGroupNonUniformBroadcast %int %two %one %two
  %cluster = OpGroupNonUniformIAdd %int %two ClusteredReduce %one %two
  %call = OpFunctionCall %void %callee %local %one
  %note = OpExtInst %void %notes 1 %one
  %varying = OpCopyObject %int %one
  %quotient = OpUDiv %uint %two %two
  %sum = OpIAdd %int %varying %one
  %early = OpLoad %int %written
  OpStore %written %sum
  %late = OpLoad %int %written
  %escaped = OpLoad %int %local
  %input = OpLoad %int %chain
  %tainted = OpIMul %int %sum %undef
  %near = OpShiftLeftLogical %int %input %two
  %far = OpShiftLeftLogical %int %one %input
  OpReturn
  OpFunctionEnd
)";

class Operands : public testing::Test {
 protected:
  Operands() { state_.module = Module(assemble(names_.to_numbers(kModuleForOperands, "%"), "the module")); }

  Inst def(const char* name) { return state_.module.def(static_cast<Id>(std::stoul(names_.to_numbers(name, "")))); }
  // For each word of the instruction: y if `holds`, n if not, and - if it is no id.
  std::string answers(const char* name, bool (*holds)(Use)) {
    const Inst inst = def(name);
    std::string text;
    for (uint32_t word = 0; word < inst.size(); ++word) {
      text += !inst.is_id(word) ? '-' : "ny"[holds(Use(inst, word)) ? 1 : 0];
    }
    return text;
  }

  IdNames names_;
  State state_;
};

TEST_F(Operands, StructIndicesStayInEveryAccessChain) {
  EXPECT_EQ(answers("%chain", may_replace), "yyny");
  EXPECT_EQ(answers("%member", may_replace), "yny");
  EXPECT_EQ(answers("%stepped", may_replace), "yyny");
}

TEST_F(Operands, WhatMustBeConstantStays) {
  EXPECT_EQ(answers("%atomic", may_replace), "ynny");
  EXPECT_EQ(answers("%gather", may_replace), "nyn-n");
  EXPECT_EQ(answers("%subpass", may_replace), "yn");
  EXPECT_EQ(answers("%broadcast", may_replace), "nyn");
  EXPECT_EQ(answers("%cluster", may_replace), "n-yn");
}

TEST_F(Operands, PointerArgumentsAndDebugOperandsStay) {
  EXPECT_EQ(answers("%call", may_replace), "nny");
  EXPECT_EQ(answers("%note", may_replace), "n-n");
  EXPECT_FALSE(may_gain_uses(def("%sampled")));
}

TEST_F(Operands, SignednessMayChangeOnlyWhereItIsIgnored) {
  EXPECT_TRUE(may_replace_with(Use(def("%sum"), 1), def("%two")));
  EXPECT_FALSE(may_replace_with(Use(def("%quotient"), 0), def("%one")));
  EXPECT_FALSE(may_replace_with(Use(def("%sum"), 1), def("%offset")));
}

TEST_F(Operands, AnIndexIsNoNegativeConstant) {
  EXPECT_TRUE(may_replace_with(Use(def("%chain"), 3), def("%sum")));
  EXPECT_FALSE(may_replace_with(Use(def("%chain"), 3), def("%minus")));
}

TEST_F(Operands, DescriptorIndicesAndNonUniformValuesAreKnown) {
  EXPECT_EQ(answers("%chain", selects_descriptor), "nynn");
  EXPECT_EQ(answers("%sum", selects_descriptor), "yn");
}

TEST_F(Operands, DivisorsAndShiftsHaveForbiddenValues) {
  EXPECT_EQ(answers("%quotient", has_forbidden_values), "ny");
  EXPECT_EQ(answers("%near", has_forbidden_values), "ny");
  EXPECT_EQ(answers("%sum", has_forbidden_values), "nn");
}

TEST_F(Operands, AValueIsSurelyDefinedOnlyIfAllItsSourcesAre) {
  for (const char* name : {"%sum", "%late", "%input", "%near"})
    EXPECT_TRUE(is_surely_defined(state_, def(name))) << name;
  for (const char* name : {"%tainted", "%early", "%escaped", "%far", "%by_value"}) {
    EXPECT_FALSE(is_surely_defined(state_, def(name))) << name;
  }
  state_.facts.irrelevant_pointees.insert(def("%written").id());
  EXPECT_FALSE(is_surely_defined(state_, def("%late")));
}

TEST(Definedness, TheBitsOfAFloatAreDefinedButUnfitToSteer) {
  const Original original = make_original("bits", assemble(R"(
      OpCapability Shader OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %1 "main" OpExecutionMode %1 LocalSize 1 1 1
      %2 = OpTypeVoid %3 = OpTypeFunction %2 %4 = OpTypeInt 32 0 %5 = OpTypeFloat 32
      %6 = OpConstant %4 1 %7 = OpConstant %5 0x1.8p+128
      %1 = OpFunction %2 None %3 %8 = OpLabel
      %9 = OpBitcast %4 %7 %10 = OpIAdd %4 %9 %6 %11 = OpIAdd %4 %6 %6
      OpReturn OpFunctionEnd)",
                                                           ""));
  const State& state = original.state;
  EXPECT_TRUE(is_surely_defined(state, state.module.def(10)));
  EXPECT_FALSE(is_fit_to_steer(state, state.module.def(10)));
  EXPECT_TRUE(is_fit_to_steer(state, state.module.def(11)));
}

}  // namespace
}  // namespace morph::test
