#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "facts/facts.h"
#include "spirv/tools.h"

namespace morph::test {
namespace {

constexpr const char* kModuleForGivenFacts = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %1 "main"
  OpExecutionMode %1 LocalSize 1 1 1
  OpDecorate %9 Block
  OpMemberDecorate %9 0 Offset 0
  OpMemberDecorate %9 1 Offset 4
  OpDecorate %11 DescriptorSet 0
  OpDecorate %11 Binding 0
  %2 = OpTypeVoid
  %3 = OpTypeFunction %2
  %4 = OpTypeInt 32 1
  %5 = OpTypeFloat 32
  %6 = OpConstant %4 1
  %7 = OpConstant %4 1
  %8 = OpConstant %5 1
  %9 = OpTypeStruct %4 %5
  %10 = OpTypePointer Uniform %9
  %11 = OpVariable %10 Uniform
  %1 = OpFunction %2 None %3
  %12 = OpLabel
  OpReturn
  OpFunctionEnd
)";

// What is wrong with the last fact. The others must hold.
std::string problem_with(const std::vector<std::string>& texts) {
  const Module module(assemble(kModuleForGivenFacts, "the module"));
  Facts facts;
  std::string problem;
  for (const std::string& text : texts) {
    EXPECT_EQ(problem, "");
    pb::Fact fact;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &fact)) << text;
    problem = facts.add_given(module, fact).value_or("");
  }
  return problem;
}

std::string uniform_fact(const std::string& element, const std::string& words) {
  return "constant_uniform_fact { uniform_buffer_element_descriptor { " + element + " } constant_word: " + words + " }";
}

TEST(GivenFacts, AWrongOneIsRefusedWithItsCause) {
  const std::string synonyms = "data_synonym_fact { data1 { object: 6 } data2 { object: 7 } }";
  const std::string irrelevant = "id_is_irrelevant { result_id: 6 }";
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{""}, "empty"},
      {{uniform_fact("binding: 3 index: 0", "1")}, "names no uniform buffer"},
      {{uniform_fact("index: 2", "1")}, "not an integer or a float"},
      {{uniform_fact("index: 0", "[1, 2]")}, "gives 2 words"},
      {{uniform_fact("index: 1", "0x7f800000")}, "no finite value"},
      {{uniform_fact("index: 0", "1"), uniform_fact("index: 0", "1"), uniform_fact("index: 0", "2")}, "two different"},
      {{"data_synonym_fact { data1 { object: 6 } data2 { object: 8 } }"}, "of one type"},
      {{"data_synonym_fact { data1 { object: 6 index: 0 } data2 { object: 7 index: 0 } }"}, "of one type"},
      {{"data_synonym_fact { data1 { object: 6 } data2 { object: 4000000000 } }"}, "not relevant values"},
      {{irrelevant, synonyms}, "not relevant values"},
      {{synonyms, irrelevant}, "has no synonym"},
      {{"id_equation_fact { lhs_id: 6 opcode: 126 rhs_id: 7 }", irrelevant}, "has no synonym"},
      {{"id_equation_fact { lhs_id: 6 opcode: 128 rhs_id: 7 }"}, "cannot be the result of OpIAdd"},
      {{"id_equation_fact { lhs_id: 6 opcode: 126 rhs_id: 8 }"}, "cannot be the result of OpSNegate"},
      {{"block_is_dead_fact { block_id: 12 }"}, "not a block that can be dead"},
      {{"function_is_livesafe_fact { function_id: 12 }"}, "not a function"},
      {{"pointee_value_is_irrelevant_fact { pointer_id: 6 }"}, "not a pointer"},
  };
  for (const auto& [facts, cause] : cases) {
    const std::string problem = problem_with(facts);
    EXPECT_NE(problem.find(cause), std::string::npos) << facts.back() << " gave '" << problem << "'";
  }
}

}  // namespace
}  // namespace morph::test
