// Modules that hold instructions where the specification's plain layout has none.

#include <gtest/gtest.h>

#include "engine/donor_files.h"
#include "engine/generate.h"
#include "run/process/process.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"
#include "support/places.h"

namespace morph::test {
namespace {

void expect_valid_variants(const Original& original, uint64_t seeds, uint32_t steps) {
  static const Donors donors = bundled_donors();
  EXPECT_TRUE(original.state.module.words() == original.words) << original.name;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const Variant variant = generate(original, {.seed = seed, .steps = steps, .donors = &donors});
    EXPECT_EQ(variant.log.transformation_size(), static_cast<int>(steps));
    EXPECT_EQ(variant_error(variant.words, original.validator), std::nullopt) << original.name << ", seed " << seed;
  }
}

Original with_debug_instructions_between_blocks() {
  return make_original("the module", assemble(R"(
    OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %set = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %name = OpString "name"
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %four = OpConstant %uint 4
    %void_fn = OpTypeFunction %void
    %uint_fn = OpTypeFunction %uint %uint %uint
    %source = OpExtInst %void %set DebugSource %name
    %unit = OpExtInst %void %set DebugCompilationUnit %one %four %source %one
    %type = OpExtInst %void %set DebugTypeBasic %name %four %four %zero
    %local = OpExtInst %void %set DebugLocalVariable %name %type %source %zero %zero %unit %zero
    %expression = OpExtInst %void %set DebugExpression
    %main = OpFunction %void None %void_fn
    %main_entry = OpLabel
    %larger = OpFunctionCall %uint %max %one %four
    OpReturn
    %after_main = OpExtInst %void %set DebugNoScope
    OpFunctionEnd
    %max = OpFunction %uint None %uint_fn
    %before_parameters = OpExtInst %void %set DebugScope %unit
    %a = OpFunctionParameter %uint
    %b = OpFunctionParameter %uint
    %before_entry = OpExtInst %void %set DebugScope %unit
    %100 = OpLabel
    %less = OpULessThan %bool %a %b
    OpSelectionMerge %102 None
    OpBranchConditional %less %101 %102
    %after_header = OpExtInst %void %set DebugNoScope
    %101 = OpLabel
    %110 = OpIAdd %uint %b %zero
    OpReturnValue %110
    %111 = OpExtInst %void %set DebugValue %local %110 %expression
    %102 = OpLabel
    OpReturnValue %a
    %112 = OpExtInst %void %set DebugNoLine
    %113 = OpExtInst %void %set DebugNoScope
    OpFunctionEnd)",
                                              "the module"));
}

TEST(DebugInstructionsBetweenBlocks, AreInNoBlockAndKeepTheirIds) {
  const Original original = with_debug_instructions_between_blocks();
  const Module& module = original.state.module;
  EXPECT_TRUE(module.block(102).terminator().is(spv::OpReturnValue));
  EXPECT_EQ(module.block(100).merge_block(), module.block(102));
  EXPECT_FALSE(module.def(113).block());
  EXPECT_FALSE(module.is_fresh(113));
}

TEST(DebugInstructionsBetweenBlocks, GoWithTheirTerminatorOrTheValueThatTheyName) {
  Module module = with_debug_instructions_between_blocks().state.module;
  module.rewrite(module.block(101).terminator(), spv::OpUnreachable, {});
  EXPECT_TRUE(Module(module.words()).def(111));
  module.erase(module.def(110));
  EXPECT_FALSE(Module(module.words()).def(111));
  module.erase_block(module.block(102));
  EXPECT_TRUE(module.is_fresh(112) && module.is_fresh(113));
}

TEST(DebugInstructionsBetweenBlocks, LeaveVariantsValid) {
  expect_valid_variants(with_debug_instructions_between_blocks(), 20, 300);
}

TEST(DebugInformation, FromGlslangThroughTheOptimiserLeavesVariantsValid) {
  const auto glslang = run::find_program("glslangValidator");
  const auto optimiser = run::find_program("spirv-opt");
  if (!glslang || !optimiser) GTEST_SKIP() << "glslangValidator or spirv-opt is missing";
  const ScratchFolder folder;
  const Path module = folder.path() / "shader.spv";
  for (const std::string name : {"counted_loops.comp", "heap_sort.frag", "nested_scene.vert"}) {
    // Debian 12's tools make invalid modules of the others.
    if (name != "counted_loops.comp" && spirv_tools_version().find("v2023") != std::string::npos) continue;
    const Path source = source_folder() / "shaders" / name;
    ASSERT_TRUE(run::run_process({*glslang, "-gV", "--target-env", "vulkan1.1", source, "-o", module}).succeeded());
    ASSERT_TRUE(run::run_process({*optimiser, "-O", module, "-o", module}).succeeded());
    expect_valid_variants(make_original(name, read_module_file(module)), 3, 600);
  }
}

TEST(Graphs, StayLastAndLendNoValue) {
  if (op_info("OpGraphARM") == nullptr) GTEST_SKIP() << "these SPIRV-Headers lack SPV_ARM_graph";
  const std::string declarations = R"(
    OpDecorate %in DescriptorSet 0
    OpDecorate %in Binding 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 1
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %Shape = OpTypeArray %uint %one
    %shape = OpConstantComposite %Shape %one
    %Tensor = OpTypeTensorARM %uint %one %shape
    %Tensor_ptr = OpTypePointer UniformConstant %Tensor
    %Graph = OpTypeGraphARM 1 %Tensor %Tensor
    %in = OpVariable %Tensor_ptr UniformConstant
    %out = OpVariable %Tensor_ptr UniformConstant)";
  const std::string function = R"(
    %void = OpTypeVoid
    %void_fn = OpTypeFunction %void
    %main = OpFunction %void None %void_fn
    %100 = OpLabel
    OpReturn
    OpFunctionEnd)";
  const auto original_with = [&](const std::string& entry_point, const std::string& functions) {
    return make_original("the graph", assemble(R"(; Version: 1.6
      OpCapability Shader
      OpCapability TensorsARM
      OpCapability GraphARM
      OpExtension "SPV_ARM_tensors"
      OpExtension "SPV_ARM_graph"
      OpMemoryModel Logical GLSL450
      )" + entry_point + declarations + functions + R"(
      OpGraphEntryPointARM %graph "graph" %in %out
      %graph = OpGraphARM %Graph
      %101 = OpGraphInputARM %Tensor %zero
      OpGraphSetOutputARM %101 %zero
      OpGraphEndARM)",
                                               "the graph"));
  };
  expect_valid_variants(original_with("", ""), 5, 100);
  const Original mixed =
      original_with("OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1", function);
  expect_valid_variants(mixed, 5, 600);
  const Module& module = mixed.state.module;
  EXPECT_FALSE(mixed.state.analyses.available_before(module.def(101), module.block(100).terminator()));
}

}  // namespace
}  // namespace morph::test
