// Runs every form on the ends of the range of every type, with parameters at random.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/random.h"
#include "engine/generate.h"
#include "kinds/registry.h"
#include "run/subject.h"
#include "spirv/tools.h"

namespace morph::test {
namespace {

// A shader that compares copies of many constants with the constants, and stores 1 if all are equal.
class ComparingShader {
 public:
  ComparingShader() {
    for (uint32_t lanes = 2; lanes <= 4; ++lanes)
      globals_ += fmt::format("%bool_{0} = OpTypeVector %bool_1 {0}\n", lanes);
    add_values("bool", "OpLogicalEqual", {"OpConstantTrue %bool_1", "OpConstantFalse %bool_1"});
    for (const uint32_t width : {8U, 16U, 32U, 64U}) {
      add_integers(width, false);
      add_integers(width, true);
      if (width != 8) add_numbers(fmt::format("f{}", width), fmt::format("Float {}", width), {"1.5", "-96", "0.125"});
    }
  }

  std::string text() const {
    return fmt::format(R"(
      OpCapability Shader
      OpCapability Int8
      OpCapability Int16
      OpCapability Int64
      OpCapability Float16
      OpCapability Float64
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %Data Block
      OpMemberDecorate %Data 0 Offset 0
      OpDecorate %data DescriptorSet 0
      OpDecorate %data Binding 0
      %bool_1 = OpTypeBool
      %all_0 = OpConstantTrue %bool_1
      {}
      %void = OpTypeVoid
      %void_fn = OpTypeFunction %void
      %zero = OpConstant %u32_1 0
      %one = OpConstant %u32_1 1
      %Data = OpTypeStruct %u32_1
      %Data_ptr = OpTypePointer StorageBuffer %Data
      %out_ptr = OpTypePointer StorageBuffer %u32_1
      %data = OpVariable %Data_ptr StorageBuffer
      %main = OpFunction %void None %void_fn
      %entry = OpLabel
      {}
      %out = OpAccessChain %out_ptr %data %zero
      %result = OpSelect %u32_1 %all_{} %one %zero
      OpStore %out %result
      OpReturn
      OpFunctionEnd)",
                       globals_, body_, count_);
  }

 private:
  void add_integers(uint32_t width, bool is_signed) {
    const uint64_t sign = uint64_t{1} << (width - 1);
    std::vector<std::string> values;
    for (const uint64_t bits : {uint64_t{0}, uint64_t{1}, sign - 1, sign, ~uint64_t{0}, random_.next()}) {
      values.push_back(fmt::format("{:#x}", bits & width_mask(width)));
    }
    add_numbers(fmt::format("{}{}", is_signed ? 'i' : 'u', width), fmt::format("Int {} {:d}", width, is_signed),
                values);
  }

  void add_numbers(const std::string& type, const std::string& declaration, std::vector<std::string> values) {
    globals_ += fmt::format("%{}_1 = OpType{}\n", type, declaration);
    for (uint32_t lanes = 2; lanes <= 4; ++lanes) {
      globals_ += fmt::format("%{0}_{1} = OpTypeVector %{0}_1 {1}\n", type, lanes);
    }
    for (std::string& value : values) value = fmt::format("OpConstant %{}_1 {}", type, value);
    add_values(type, type[0] == 'f' ? "OpFOrdEqual" : "OpIEqual", values);
  }

  void add_values(const std::string& type, const char* equal, const std::vector<std::string>& constants) {
    std::vector<std::string> scalars;
    scalars.reserve(constants.size());
    for (const std::string& constant : constants) scalars.push_back(add_value(type, 1, equal, constant));
    for (uint32_t lanes = 2; lanes <= 4; ++lanes) {
      std::string constant = fmt::format("OpConstantComposite %{}_{}", type, lanes);
      for (uint32_t lane = 0; lane < lanes; ++lane) constant += " " + random_.pick(scalars);
      add_value(type, lanes, equal, constant);
    }
  }

  std::string add_value(const std::string& type, uint32_t lanes, const char* equal, const std::string& constant) {
    const uint32_t at = ++count_;
    globals_ += fmt::format("%constant_{} = {}\n", at, constant);
    body_ += fmt::format(R"(
      %copy_{0} = OpCopyObject %{1}_{2} %constant_{0}
      %equal_{0} = {3} %bool_{2} %copy_{0} %constant_{0}
      %same_{0} = {4} %bool_1 %equal_{0}
      %all_{0} = OpLogicalAnd %bool_1 %all_{5} %same_{0})",
                         at, type, lanes, equal, lanes == 1 ? "OpCopyObject" : "OpAll", at - 1);
    return fmt::format("%constant_{}", at);
  }

  Random random_{1};
  std::string globals_;
  std::string body_;
  uint32_t count_ = 0;
};

struct FormList {
  const char* kind;
  uint32_t forms;
};

class ArithmeticForms : public testing::TestWithParam<FormList> {};

TEST_P(ArithmeticForms, EachIsValidExactAndEqualToItsSubject) {
  const Original original = make_original("constants", assemble(ComparingShader().text(), "constants"));
  const run::Inputs inputs = run::make_inputs(original.state.module, {});
  const run::Outcome expected = run::interpret(original.state.module, inputs);
  std::set<uint32_t> forms;
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const Log log = generate(original, {.seed = seed, .steps = 1500, .only_kinds = {GetParam().kind}}).log;
    State state = original.state;
    for (const pb::Transformation& step : log.transformation()) {
      ASSERT_FALSE(apply_step(state, step));
      if (kind_of(step)->name != GetParam().kind) continue;
      const google::protobuf::Message& message = kind_of(step)->message(step);
      forms.insert(message.GetReflection()->GetUInt32(message, message.GetDescriptor()->FindFieldByName("form")));
    }
    ASSERT_EQ(validation_error(state.module.words(), original.validator), std::nullopt);
    const run::Comparison comparison = run::judge_variant(state, inputs, expected);
    ASSERT_EQ(comparison.verdict, run::Comparison::Verdict::Same) << "seed " << seed << ": " << comparison.detail;
    EXPECT_EQ(run::interpret(state.module, inputs).outputs.at(0).certainty.at(0), run::Certainty::Exact) << seed;
  }
  EXPECT_EQ(forms.size(), GetParam().forms) << fmt::format("{}", forms);
}

INSTANTIATE_TEST_SUITE_P(Kinds, ArithmeticForms,
                         testing::Values(FormList{"add_bit_field_synonym", 30}, FormList{"add_shift_synonym", 28},
                                         FormList{"add_algebraic_synonym", 62}, FormList{"add_min_max_synonym", 32},
                                         FormList{"add_pack_synonym", 25}, FormList{"add_width_synonym", 28},
                                         FormList{"add_spec_constant_synonym", 29}),
                         [](const auto& list) { return list.param.kind; });

}  // namespace
}  // namespace morph::test
