#include "run/inputs/make_inputs.h"

#include <gtest/gtest.h>

#include <bit>

#include "base/error.h"
#include "run/interface/layout.h"
#include "spirv/module_file.h"
#include "spirv/tools.h"
#include "support/places.h"

namespace morph::run {
namespace {

// uniform { row_major mat2 m; double d; int n[kLength + 1]; } and buffer { uint count; vec2 items[]; }.
Module blocks_module(const std::string& length = "2") {
  return Module(assemble(R"(
    OpCapability Shader
    OpCapability Float64
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 128 1 1
    OpDecorate %length SpecId 4
    OpDecorate %ints ArrayStride 16
    OpDecorate %U Block
    OpMemberDecorate %U 0 Offset 0
    OpMemberDecorate %U 0 RowMajor
    OpMemberDecorate %U 0 MatrixStride 16
    OpMemberDecorate %U 1 Offset 32
    OpMemberDecorate %U 2 Offset 48
    OpDecorate %items ArrayStride 8
    OpDecorate %S Block
    OpMemberDecorate %S 0 Offset 0
    OpMemberDecorate %S 1 Offset 8
    OpDecorate %u DescriptorSet 1
    OpDecorate %u Binding 2
    OpDecorate %s DescriptorSet 0
    OpDecorate %s Binding 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %double = OpTypeFloat 64
    %vec2 = OpTypeVector %float 2
    %mat2 = OpTypeMatrix %vec2 2
    %one = OpConstant %int 1
    %length = OpSpecConstant %int )" +
                             length + R"(
    %longer = OpSpecConstantOp %int IAdd %length %one
    %ints = OpTypeArray %int %longer
    %items = OpTypeRuntimeArray %vec2
    %U = OpTypeStruct %mat2 %double %ints
    %S = OpTypeStruct %int %items
    %pU = OpTypePointer Uniform %U
    %pS = OpTypePointer StorageBuffer %S
    %u = OpVariable %pU Uniform
    %s = OpVariable %pS StorageBuffer
    %main = OpFunction %void None %fn
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)",
                         "blocks"));
}

TEST(MakeInputs, SizesFollowLayoutsAndInvocations) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Inputs inputs = make_inputs(blocks_module(), {.seed = seed});
    EXPECT_TRUE(inputs.specialisations.empty());
    EXPECT_EQ(inputs.buffers.at({1, 2}).size(), 48U + 3 * 16);
    EXPECT_EQ(inputs.buffers.at({0, 0}).size(), 8U + 16 * 128 * 8);
    EXPECT_NE(load_bits(inputs.buffers.at({0, 0}), 0, 4), 0U);
  }
}

TEST(MakeInputs, RefusesHugeBuffers) { EXPECT_THROW(make_inputs(blocks_module("1000000000")), Error); }

TEST(MakeInputs, PinnedValuesLandAtTheirOffsets) {
  const Module module = blocks_module();
  const std::vector<UniformValue> pinned = {{1, 2, {0, 1, 0}, {std::bit_cast<Word>(7.5F)}},
                                            {1, 2, {1}, {0, 0x40590000}},
                                            {1, 2, {2, 2}, {99}},
                                            {1, 2, {2, 3}, {5}},
                                            {3, 3, {0}, {5}}};
  const Inputs inputs = make_inputs(module, {.pinned = pinned});
  const Bytes& bytes = inputs.buffers.at({1, 2});
  EXPECT_EQ(load_bits(bytes, 4, 4), std::bit_cast<Word>(7.5F));
  EXPECT_EQ(load_bits(bytes, 32, 8), std::bit_cast<uint64_t>(100.0));
  EXPECT_EQ(load_bits(bytes, 80, 4), 99U);
  EXPECT_EQ(contradiction(module, pinned, inputs), std::nullopt);
  EXPECT_EQ(contradiction(module, {{1, 2, {2, 2}, {~0U}}}, inputs),
            "the uniform at set 1, binding 2, index [2, 2] is -1 in the facts but 99 in the inputs");
}

TEST(MakeInputs, ListedValuesRebuildTheUniforms) {
  const Module module = blocks_module();
  const Inputs inputs = make_inputs(module, {.seed = 1});
  const std::vector<UniformValue> values = uniform_values(module, inputs);
  EXPECT_EQ(values.size(), 8U);
  EXPECT_EQ(uniform_values(module, inputs, 3).size(), 3U);
  EXPECT_EQ(make_inputs(module, {.seed = 2, .pinned = values}).buffers.at({1, 2}), inputs.buffers.at({1, 2}));
}

TEST(MakeInputs, DependOnTheSeedAndNotOnNames) {
  for (const Path& path : test::bundled_shaders()) {
    Module module(read_module_file(path));
    const Inputs inputs = make_inputs(module, {.seed = 5});
    for (const Inst name : module.section(Section::Debug)) module.erase(name);
    EXPECT_TRUE(make_inputs(module, {.seed = 5}) == inputs) << path;
    EXPECT_FALSE(make_inputs(module, {.seed = 6}) == inputs) << path;
  }
}

}  // namespace
}  // namespace morph::run
