// add_function's records are too long for a .steps file, so these cases give the function as assembly.

#include <fmt/ranges.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "edit/drafts/draft.h"
#include "engine/original.h"
#include "kinds/registry.h"
#include "kinds/step_file.h"

namespace morph::test {
namespace {

constexpr std::string_view kRecipient = R"(; Version: 1.3
  OpCapability Shader | OpMemoryModel Logical GLSL450 | OpEntryPoint Fragment %main "main"
  OpExecutionMode %main OriginUpperLeft
  %void = OpTypeVoid | %void_fn = OpTypeFunction %void | %bool = OpTypeBool | %true = OpConstantTrue %bool
  %uint = OpTypeInt 32 0 | %float = OpTypeFloat 32 | %half = OpConstant %float 0.5 | %undefined = OpUndef %uint
  %0 = OpConstant %uint 0 | %1 = OpConstant %uint 1 | %3 = OpConstant %uint 3 | %4 = OpConstant %uint 4
  %loose = OpConstant %uint 2 | %loose_9 = OpConstant %uint 9
  %Array = OpTypeArray %uint %4 | %zeros = OpConstantNull %Array
  %Array_ptr = OpTypePointer Function %Array | %uint_ptr = OpTypePointer Function %uint
  %private_ptr = OpTypePointer Private %uint | %relevant = OpVariable %private_ptr Private %0
  %last_uint_ptr = OpTypePointer Function %uint | %uint_fn = OpTypeFunction %void %uint
  %main = OpFunction %void None %void_fn | %main_entry = OpLabel | OpReturn | OpFunctionEnd
  %other = OpFunction %void None %void_fn | %other_entry = OpLabel | OpReturn | OpFunctionEnd
)";

constexpr std::string_view kLivesafe = "is_livesafe: true loop_limiter_variable_id: %counter ";
constexpr std::string_view kLimiter =
    "loop_limit_constant_id: %3 loop_limiter_info { loop_header_id: %header load_id: %count increment_id: %next "
    "compare_id: %done logical_op_id: %both }";
constexpr std::string_view kLoop =
    "OpBranch %header | %header = OpLabel | OpLoopMerge %merge %last None | OpBranchConditional %true %last %merge | "
    "%last = OpLabel | OpBranch %header | %merge = OpLabel";

class AddFunction : public testing::Test {
 protected:
  // Adds a function of %x with this body, whose lines "|" separates. Gives the refusal, or the new function.
  std::string outcome(std::string_view body, std::string_view fields = "") {
    IdNames names;
    const auto words = [&](std::string text) {
      std::ranges::replace(text, '|', '\n');
      return assemble(names.to_numbers(text, "%"), "the case");
    };
    const Original original = make_original("the recipient", words(std::string(kRecipient)));
    const Module with_function(words(fmt::format(
        "{} %f = OpFunction %void None %uint_fn | %x = OpFunctionParameter %uint | %entry = OpLabel | {} | OpReturn | "
        "OpFunctionEnd",
        kRecipient, body)));
    State state = original.state;
    state.lenient = lenient_;
    for (const char* name : {"%loose", "%loose_9"}) {
      state.facts.irrelevant_ids.insert(static_cast<Id>(std::stoul(names.to_numbers(name, ""))));
    }
    pb::Transformation step;
    EXPECT_TRUE(
        google::protobuf::TextFormat::ParseFromString(names.to_numbers(fields, ""), step.mutable_add_function()));
    Draft draft(state);
    draft.function = with_function.functions().to_vector().back();
    draft.write(*step.mutable_add_function());
    if (const Refusal refusal = apply_step(state, step)) return refusal.name;
    EXPECT_EQ(validation_error(state.module.words(), original.validator), std::nullopt);
    const std::string text = names.to_names(disassemble(state.module.words()));
    return fmt::format("{}{}", fmt::join(state.warnings, " "), text.substr(text.find("%f = ")));
  }

  std::string livesafe(std::string_view body, std::string_view fields = "") {
    return outcome(body, fmt::format("{}{}", kLivesafe, fields));
  }

  bool lenient_ = false;
};

bool holds(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_F(AddFunction, RefusesWhatWouldBeInvalid) {
  const std::pair<const char*, const char*> cases[] = {
      {"%y = OpIAdd %uint %x %missing", "declaration_missing"},
      {"%y = OpCopyObject %missing %x", "type_missing"},
      {"%y = OpIAdd %uint %x %half", "instruction_is_ill_typed"},
      {"%y = OpFunctionCall %void %other %x", "instruction_is_ill_typed"},
      {"%y = OpFunctionCall %void %main", "callee_is_an_entry_point"},
      {"%y = OpFunctionCall %void %f %x", "call_would_be_recursive"},
      {"%y = OpIAdd %uint %x %z | %z = OpIAdd %uint %x %x", "not_available"},
      {"%y = OpCopyObject %uint %x | %v = OpVariable %uint_ptr Function", "instruction_out_of_place"},
      {"%a = OpLabel", "malformed_function"},
      {"OpBranch %entry | %a = OpLabel", "branch_to_entry_block"},
      {"OpBranch %a | %a = OpLabel | %y = OpPhi %uint %x %a", "phi_does_not_match_predecessors"},
      {"OpBranch %b | %a = OpLabel | OpBranch %c | %b = OpLabel | OpBranch %a | %c = OpLabel",
       "block_precedes_its_dominator"},
      {"OpBranchConditional %true %a %b | %a = OpLabel | OpBranch %b | %b = OpLabel", "selection_lacks_merge"},
      {"OpBranch %a | %a = OpLabel | OpBranchConditional %true %a %b | %b = OpLabel", "cycle_is_not_a_loop"},
      {"OpBranch %x | %a = OpLabel", "malformed_instruction"},
      {"OpSelectionMerge %m None | OpBranchConditional %true %a %m | %a = OpLabel | OpSelectionMerge %m None | "
       "OpBranchConditional %true %b %m | %b = OpLabel | OpBranch %m | %m = OpLabel",
       "merge_block_is_shared"},
      {"OpBranch %h | %h = OpLabel | OpLoopMerge %m %c None | OpBranch %a | %a = OpLabel | OpLoopMerge %n %c None | "
       "OpBranchConditional %true %c %n | %n = OpLabel | OpBranch %m | %c = OpLabel | OpBranch %h | %m = OpLabel",
       "continue_target_is_shared"},
      {"OpBranch %c | %c = OpLabel | OpBranch %h | %h = OpLabel | OpLoopMerge %m %c None | OpBranch %m | %m = OpLabel",
       "constructs_overlap"},
      {"OpBranch %h | %h = OpLabel | OpLoopMerge %m %h None | OpBranch %m | %m = OpLabel", "loop_needs_one_back_edge"},
      {"OpBranch %h | %h = OpLabel | OpLoopMerge %m %h None | OpBranchConditional %true %a %m | %a = OpLabel | "
       "OpBranch %h | %m = OpLabel",
       "back_edge_outside_continue_construct"},
      {"OpSelectionMerge %m None | OpSwitch %x %m 0 %a 1 %b 2 %c | %a = OpLabel | OpBranch %c | %b = OpLabel | "
       "OpBranch %m | %c = OpLabel | OpBranch %m | %m = OpLabel",
       "branch_leaves_construct"},
  };
  for (const auto& [body, refusal] : cases) EXPECT_EQ(outcome(body), refusal) << body;
}

TEST_F(AddFunction, ChecksTheClaimThatAFunctionIsLivesafe) {
  const std::pair<const char*, const char*> cases[] = {
      {"%y = OpUDiv %uint %1 %x", "operand_is_not_guarded"},
      {"%y = OpUDiv %uint %x %loose", "operand_is_not_guarded"},
      {"%y = OpShiftLeftLogical %uint %1 %x", "operand_is_not_guarded"},
      {"%y = OpBitcast %float %x | %z = OpConvertFToU %uint %y", "operand_is_not_guarded"},
      {"%y = OpDPdx %float %half", "instruction_is_not_livesafe"},
      {"%y = OpIAdd %uint %x %undefined", "value_may_be_undefined"},
      {"%v = OpVariable %uint_ptr Function", "memory_is_uninitialised"},
      {"OpStore %relevant %x", "pointee_is_relevant"},
      {"%y = OpFunctionCall %void %other", "callee_is_not_livesafe"},
      {"%v = OpVariable %Array_ptr Function %zeros | %p = OpAccessChain %uint_ptr %v %x", "index_cannot_be_clamped"},
  };
  for (const auto& [body, refusal] : cases) {
    EXPECT_EQ(livesafe(body), refusal) << body;
    EXPECT_TRUE(outcome(body).starts_with("%f = ")) << body;
  }
  EXPECT_TRUE(livesafe("%y = OpBitwiseOr %uint %x %1 | %z = OpUDiv %uint %x %y").starts_with("%f = "));
}

TEST_F(AddFunction, LimitsLoops) {
  EXPECT_TRUE(holds(livesafe(kLoop, kLimiter), "OpBranchConditional %done %merge %header"));
  EXPECT_TRUE(holds(livesafe(kLoop, kLimiter), "%counter = OpVariable %last_uint_ptr Function %0"));
  EXPECT_EQ(livesafe(kLoop, "loop_limit_constant_id: %3"), "loop_is_not_bounded");
  EXPECT_EQ(livesafe(kLoop, "loop_limit_constant_id: %loose"), "loop_is_not_bounded");
  // The limiter's exit would bypass %y.
  EXPECT_EQ(livesafe("OpBranch %header | %header = OpLabel | OpLoopMerge %merge %last None | "
                     "OpBranchConditional %true %last %leave | %leave = OpLabel | %y = OpCopyObject %uint %x | "
                     "OpBranch %merge | %last = OpLabel | OpBranch %header | %merge = OpLabel | "
                     "%z = OpCopyObject %uint %y",
                     kLimiter),
            "not_available");
}

TEST_F(AddFunction, ClampsIndices) {
  const std::string chain = "%v = OpVariable %Array_ptr Function %zeros | %p = OpAccessChain %uint_ptr %v ";
  const std::string_view clamp =
      "access_chain_clamping_info { access_chain_id: %p compare_and_select_ids { first: %fits second: %index } }";
  EXPECT_TRUE(holds(livesafe(chain + "%x", clamp), "%index = OpSelect %uint %fits %x %3"));
  EXPECT_TRUE(holds(livesafe(chain + "%3", clamp), "%p = OpAccessChain %uint_ptr %v %3"));
  EXPECT_EQ(livesafe(chain + "%loose", clamp), "index_is_irrelevant");
  EXPECT_EQ(livesafe(chain + "%loose_9", clamp), "index_is_irrelevant");
}

TEST_F(AddFunction, TakesRiskyAndUnfamiliarCodeOnlyFromSpirvFuzz) {
  const std::string_view unfamiliar = "%y = OpLoad %uint %relevant Volatile";
  EXPECT_EQ(outcome(unfamiliar), "instruction_is_ill_typed");
  lenient_ = true;
  EXPECT_TRUE(outcome(unfamiliar).starts_with("%f = "));
  EXPECT_EQ(outcome("%y = OpLoad %float %relevant Volatile"), "instruction_is_ill_typed");
  EXPECT_TRUE(livesafe("%y = OpUDiv %uint %1 %x").starts_with("operand_is_not_guarded%f = "));
}

}  // namespace
}  // namespace morph::test
