#include <map>

#include "run/interpreter/small_shader.h"

namespace morph::run::semantics {
namespace {

using FixedBits = std::map<Id, uint64_t>;

Survey survey_of(const SmallShader& shader, uint32_t size = 4) {
  Inputs inputs = SmallShader::plain_inputs();
  inputs.size = size;
  return survey(shader.module(), inputs);
}

// Of the ids that the tests number themselves.
FixedBits numbered_fixed_values(const Survey& found) {
  FixedBits values;
  for (const FixedValue& value : found.fixed_values) {
    if (value.id >= 500) values[value.id] = value.bits;
  }
  return values;
}

// Enters block 500 if `%condition` holds.
std::string guarded_by(const std::string& condition) {
  return condition +
         " OpSelectionMerge %501 None OpBranchConditional %condition %500 %501 %500 = OpLabel OpBranch %501 %501 = "
         "OpLabel";
}

TEST(Survey, FindsTheBlocksThatNoInvocationEnters) {
  const std::string body = guarded_by("%condition = OpIEqual %bool %me %u3");
  EXPECT_EQ(survey_of({.body = body, .local_size = 3}).unentered_blocks, Ids{500});
  EXPECT_EQ(survey_of({.body = body, .local_size = 4}).unentered_blocks, Ids{});
}

TEST(Survey, FixesOnlyWhatIsDefinedExactAndAlwaysTheSame) {
  const Survey found = survey_of({.body = R"(%500 = OpULessThan %bool %me %u2
                                             %501 = OpIAdd %uint %me %u1
                                             %502 = OpBitwiseOr %uint %me %u3
                                             %503 = OpLoad %uint %local
                                             %504 = OpShiftLeftLogical %uint %u1 %u32
                                             %505 = OpGroupNonUniformIAdd %uint %u3 Reduce %u0
                                             %506 = OpAtomicAnd %uint %out0 %u1 %u0 %u1
                                             %507 = OpCopyObject %float %f2
                                             %508 = OpFAdd %float %f1 %f2
                                             %509 = OpFOrdLessThan %bool %508 %f1
                                             %510 = OpFDiv %float %f3 %f3
                                             %511 = OpFOrdEqual %bool %510 %f1)",
                                  .local_size = 2});
  EXPECT_EQ(numbered_fixed_values(found), (FixedBits{{500, 1}, {502, 3}, {507, 0x40000000}, {509, 0}}));
}

TEST(Survey, KnowsNothingIfAnotherImplementationCouldBranchOtherwise) {
  for (const char* condition :
       {"%one = OpFDiv %float %f3 %f3 %condition = OpFOrdLessThan %bool %one %f1",
        "%sum = OpGroupNonUniformIAdd %uint %u3 Reduce %u1 %condition = OpIEqual %bool %sum %u1",
        "%old = OpAtomicIAdd %uint %out0 %u1 %u0 %u1 %condition = OpINotEqual %bool %old %me",
        "%unset = OpLoad %uint %local %condition = OpIEqual %bool %unset %u1"}) {
    const Survey found = survey_of({.body = guarded_by(condition), .local_size = 2});
    EXPECT_NE(found.doubt, "") << condition;
    EXPECT_TRUE(found.unentered_blocks.empty() && found.fixed_values.empty()) << condition;
  }
}

TEST(Survey, TakesInThePixelsThatFillUpATile) {
  const SmallShader shader{.body = guarded_by("%condition = OpFOrdGreaterThan %bool %x %f3"), .is_fragment = true};
  const Survey found = survey_of(shader, 2);
  EXPECT_EQ(found.doubt, "");
  EXPECT_EQ(found.unentered_blocks, Ids{});
}

TEST(Survey, KnowsNothingIfAHelperInvocationCouldDiffer) {
  EXPECT_NE(survey_of({.body = guarded_by("%condition = OpIsHelperInvocationEXT %bool"), .is_fragment = true}).doubt,
            "");
  const SmallShader writer{.body = R"(%column = OpConvertFToU %uint %x
                                      %word = OpAccessChain %word_pointer %buffer %u0 %column
                                      OpStore %word %u1)",
                           .is_fragment = true};
  EXPECT_EQ(writer.run({.size = 1, .buffers = {{Slot(), Bytes(32)}}}).status, Status::Result);
  EXPECT_NE(survey_of(writer, 1).doubt, "");
}

}  // namespace
}  // namespace morph::run::semantics
