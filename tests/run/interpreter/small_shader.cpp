#include "run/interpreter/small_shader.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "run/comparison/compare.h"
#include "spirv/tools.h"

namespace morph::run::semantics {
namespace {

constexpr std::string_view kFrame = R"(; Version: 1.3
  OpCapability Shader
  OpCapability Int64
  OpCapability Int8
  OpCapability Float16
  OpCapability ImageQuery
  OpCapability DerivativeControl
  OpCapability GroupNonUniformArithmetic
  OpCapability GroupNonUniformBallot
  OpCapability GroupNonUniformShuffle
  OpCapability GroupNonUniformQuad
  OpCapability DemoteToHelperInvocation
  OpCapability ShaderClockKHR
  OpCapability DenormPreserve
  OpCapability DenormFlushToZero
  OpCapability SignedZeroInfNanPreserve
  OpCapability RoundingModeRTE
  OpCapability RoundingModeRTZ
  OpExtension "SPV_KHR_float_controls"
  OpExtension "SPV_KHR_no_integer_wrap_decoration"
  OpExtension "SPV_KHR_shader_clock"
  OpExtension "SPV_EXT_demote_to_helper_invocation"
  %glsl = OpExtInstImport "GLSL.std.450"
  OpMemoryModel Logical GLSL450
  {entry} {interface}
  {mode}
  {annotations}
  OpDecorate %words ArrayStride 4
  OpDecorate %block Block
  OpMemberDecorate %block 0 Offset 0
  OpDecorate %buffer DescriptorSet 0
  OpDecorate %buffer Binding 0
  OpDecorate %buffer Coherent
  OpDecorate %index BuiltIn LocalInvocationIndex
  OpDecorate %coord BuiltIn FragCoord
  OpDecorate %colour Location 0
  %void = OpTypeVoid
  %action = OpTypeFunction %void
  %bool = OpTypeBool
  %uint = OpTypeInt 32 0
  %int = OpTypeInt 32 1
  %float = OpTypeFloat 32
  %v2 = OpTypeVector %float 2
  %v4 = OpTypeVector %float 4
  %true = OpConstantTrue %bool
  %u0 = OpConstant %uint 0
  %u1 = OpConstant %uint 1
  %u2 = OpConstant %uint 2
  %u3 = OpConstant %uint 3
  %u4 = OpConstant %uint 4
  %u32 = OpConstant %uint 32
  %minus1 = OpConstant %uint 0xffffffff
  %f0 = OpConstant %float 0
  %f1 = OpConstant %float 1
  %f2 = OpConstant %float 2
  %f3 = OpConstant %float 3
  %half = OpConstant %float 0.5
  %tenth = OpConstant %float 0.1
  %words = OpTypeRuntimeArray %uint
  %block = OpTypeStruct %words
  %block_pointer = OpTypePointer StorageBuffer %block
  %word_pointer = OpTypePointer StorageBuffer %uint
  %local_pointer = OpTypePointer Function %uint
  %index_pointer = OpTypePointer Input %uint
  %coord_pointer = OpTypePointer Input %v4
  %colour_pointer = OpTypePointer Output %v4
  %buffer = OpVariable %block_pointer StorageBuffer
  %index = OpVariable %index_pointer Input
  %coord = OpVariable %coord_pointer Input
  %colour = OpVariable %colour_pointer Output
  {globals}
  %main = OpFunction %void None %action
  %start = OpLabel
  %local = OpVariable %local_pointer Function
  {preamble}
  {body}
  OpReturn
  OpFunctionEnd
  {functions}
)";

constexpr std::string_view kComputePreamble = R"(
  %me = OpLoad %uint %index
  %out0 = OpAccessChain %word_pointer %buffer %u0 %u0
  %out1 = OpAccessChain %word_pointer %buffer %u0 %u1
  %mine = OpAccessChain %word_pointer %buffer %u0 %me
)";

constexpr std::string_view kFragmentPreamble = R"(
  %at = OpLoad %v4 %coord
  %x = OpCompositeExtract %float %at 0
  %y = OpCompositeExtract %float %at 1
)";

}  // namespace

Inputs SmallShader::plain_inputs() { return {.size = 2, .buffers = {{Slot(), Bytes(32)}}}; }

Module SmallShader::module() const {
  const std::string text =
      fmt::format(kFrame,
                  fmt::arg("entry", is_fragment ? "OpEntryPoint Fragment %main \"main\" %coord %colour"
                                                : "OpEntryPoint GLCompute %main \"main\" %index"),
                  fmt::arg("interface", interface),
                  fmt::arg("mode", is_fragment ? "OpExecutionMode %main OriginUpperLeft"
                                               : fmt::format("OpExecutionMode %main LocalSize {} 1 1", local_size)),
                  fmt::arg("annotations", annotations), fmt::arg("globals", globals),
                  fmt::arg("preamble", is_fragment ? kFragmentPreamble : kComputePreamble), fmt::arg("body", body),
                  fmt::arg("functions", functions));
  const Words words = assemble(text, "the test shader");
  EXPECT_EQ(validation_error(words, {}).value_or(""), "");
  return Module(words);
}

Outcome SmallShader::run(const Inputs& inputs, const InterpreterOptions& options) const {
  Outcome outcome = interpret(module(), inputs, options);
  if (is_fragment) std::erase_if(outcome.outputs, [](const Output& at) { return at.sort == Output::Sort::Buffer; });
  return outcome;
}

Word word_at(const Outcome& outcome, size_t index) {
  EXPECT_EQ(describe(outcome), "result");
  Word word = 0;
  std::memcpy(&word, &outcome.outputs.at(0).bytes.at(index * sizeof word), sizeof word);
  return word;
}

float float_at(const Outcome& outcome, size_t index) { return std::bit_cast<float>(word_at(outcome, index)); }

Certainty certainty_of_word(const Outcome& outcome, size_t index) {
  EXPECT_EQ(describe(outcome), "result");
  return std::ranges::max(std::span(outcome.outputs.at(0).certainty).subspan(index * sizeof(Word), sizeof(Word)));
}

Words exact_words(const Outcome& outcome, size_t count) {
  Words words;
  for (size_t index = 0; index < count; ++index) {
    EXPECT_EQ(certainty_of_word(outcome, index), Certainty::Exact) << "word " << index;
    words.push_back(word_at(outcome, index));
  }
  return words;
}

testing::AssertionResult stops_with(const Outcome& outcome, Status status, std::string_view reason_part) {
  if (outcome.status == status && outcome.reason.find(reason_part) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << describe(outcome);
}

}  // namespace morph::run::semantics
