#include "analysis/image_values.h"

#include <gtest/gtest.h>

#include "spirv/module_file.h"

namespace morph::test {
namespace {

Module module_that_queries_an_image(const std::string& before_the_query) {
  const std::string text = R"(
    OpCapability Shader
    OpCapability ImageQuery
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpName %image "image"
    %void = OpTypeVoid
    %int = OpTypeInt 32 1
    %Image = OpTypeImage %int 2D 0 0 0 1 Unknown
    %Image_ptr = OpTypePointer UniformConstant %Image
    %picture = OpVariable %Image_ptr UniformConstant
    %Main = OpTypeFunction %void
    %main = OpFunction %void None %Main
    %entry = OpLabel
    %image = OpLoad %Image %picture
    )" + before_the_query + R"(
    %levels = OpImageQueryLevels %int %image
    OpReturn
    OpFunctionEnd)";
  return Module(decode_module(text, "the test's module"));
}

TEST(ImageValues, AUseInAnotherBlockIsAnErrorUnlessTheOriginalHasOne) {
  const Module whole = module_that_queries_an_image("");
  const Module split = module_that_queries_an_image("OpBranch %next\n%next = OpLabel");
  EXPECT_EQ(stray_image_error(whole, whole), std::nullopt);
  EXPECT_EQ(stray_image_error(split, whole), "the image or sampler %2 is used outside its block");
  EXPECT_EQ(stray_image_error(split, split), std::nullopt);
}

}  // namespace
}  // namespace morph::test
