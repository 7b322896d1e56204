#include "run/interface/specialisation.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "spirv/tools.h"

namespace morph::run {
namespace {

// Of the constant %100, which `declarations` define.
uint64_t value_specialised_by(const std::string& declarations, const Specialisations& specialisations = {}) {
  const Module module(assemble(R"(; Version: 1.3
    OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
    OpDecorate %flag SpecId 0
    %bool = OpTypeBool %int = OpTypeInt 32 1 %ivec2 = OpTypeVector %int 2
    %flag = OpSpecConstantFalse %bool %three = OpConstant %int 3
    %minus2 = OpConstant %int -2 %minus8 = OpSpecConstant %int -8
    %pair = OpSpecConstantComposite %ivec2 %three %minus8
    )" + declarations,
                               "the constants"));
  return specialised_value(module.def(100), specialisations);
}

TEST(SpecialisedValue, FollowsSignsAndComparisons) {
  const std::vector<std::pair<std::string, uint64_t>> cases = {
      {"%int SDiv %minus8 %minus2", 4},
      {"%int SMod %minus8 %three", 1},
      {"%int SRem %minus8 %three", 0xfffffffe},
      {"%int SNegate %minus8", 8},
      {"%int Not %minus8", 7},
      {"%int ShiftRightArithmetic %minus8 %three", 0xffffffff},
      {"%int Select %flag %minus8 %three", 3},
      {"%int CompositeExtract %pair 0", 3},
      {"%bool SGreaterThanEqual %minus8 %three", 0},
      {"%bool UGreaterThanEqual %minus8 %three", 1},
      {"%bool LogicalNot %flag", 1},
  };
  for (const auto& [operation, expected] : cases) {
    EXPECT_EQ(value_specialised_by("%100 = OpSpecConstantOp " + operation), expected) << operation;
  }
}

TEST(SpecialisedValue, TakesAnyNumberButZeroAsTrue) {
  EXPECT_EQ(value_specialised_by("%100 = OpSpecConstantOp %bool LogicalOr %flag %flag", {{0, 2}}), 1U);
}

TEST(SpecialisedValue, RefusesALaneOfAnOperationOnVectors) {
  EXPECT_THROW(value_specialised_by("%sum = OpSpecConstantOp %ivec2 IAdd %pair %pair "
                                    "%100 = OpSpecConstantOp %int CompositeExtract %sum 0"),
               Error);
}

}  // namespace
}  // namespace morph::run
