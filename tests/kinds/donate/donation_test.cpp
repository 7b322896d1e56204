#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"
#include "engine/donor_files.h"
#include "engine/generate.h"
#include "hunt/soak/soak.h"
#include "kinds/registry.h"

namespace morph::test {
namespace {

// It has 64-bit numbers, physical pointers and a loop without structure.
constexpr std::string_view kKernelDonor = R"(; Version: 1.0
  OpCapability Addresses
  OpCapability Kernel
  OpCapability Int64
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %main "main"
  %void = OpTypeVoid
  %bool = OpTypeBool
  %long = OpTypeInt 64 0
  %seven = OpConstant %long 7
  %pointer = OpTypePointer CrossWorkgroup %long
  %main_fn = OpTypeFunction %void %pointer
  %main = OpFunction %void None %main_fn
  %data = OpFunctionParameter %pointer
  %entry = OpLabel
  OpBranch %loop
  %loop = OpLabel
  %value = OpLoad %long %data Aligned 8
  %element = OpInBoundsPtrAccessChain %pointer %data %value
  %quotient = OpUDiv %long %seven %value
  OpStore %element %quotient Aligned 8
  %again = OpULessThan %bool %value %seven
  OpBranchConditional %again %loop %exit
  %exit = OpLabel
  OpReturn
  OpFunctionEnd
)";

Original kernel_original() { return make_original("the kernel", assemble(kKernelDonor, "the kernel")); }

GenerateOptions only_donations(const Donors& donors, uint64_t seed) {
  return {.seed = seed, .steps = 100, .donors = &donors, .only_kinds = {"add_function", "function_call"}};
}

size_t donations_in(const Log& log, bool livesafe) {
  return static_cast<size_t>(std::ranges::count_if(log.transformation(), [&](const pb::Transformation& step) {
    return step.has_add_function() && step.add_function().is_livesafe() == livesafe;
  }));
}

TEST(Donation, EveryBundledShaderGivesLivesafeFunctionsThatKeepTheResult) {
  const Original original = read_original(bundled_shader_folder() / "run_length.comp.spv");
  for (const Donor& donor : bundled_donors().all) {
    const Donors one{{donor}};
    EXPECT_EQ(why_passed_over(donor, original.state), std::nullopt) << donor.name;
    EXPECT_GT(donations_in(generate(original, only_donations(one, 1)).log, true), 0U) << donor.name;
    const hunt::SoakTally tally = hunt::soak(original, {.generate = only_donations(one, 1)});
    for (const hunt::SoakFault& fault : tally.faults) ADD_FAILURE() << donor.name << ": " << fault.problem;
    EXPECT_GT(tally.judged, 0U) << donor.name;
  }
}

bool is_control(Word opcode) {
  const OpInfo* info = op_info(opcode);
  return info != nullptr && std::string_view(info->group) == "Control-Flow";
}

// Gives one operand a value from a like instruction, which rewires control flow too, or changes or drops an
// instruction.
void damage(pb::TransformationAddFunction& function, Random& random) {
  const auto any_index = [&] {
    return static_cast<int>(random.below(static_cast<size_t>(function.instruction_size())));
  };
  const auto any_of_group = [&](bool control) {
    int index = any_index();
    for (int i = 0; i < 50 && control != is_control(function.instruction(index).opcode()); ++i) index = any_index();
    return index;
  };
  const bool control = random.coin();
  const int at = any_of_group(control);
  const pb::Instruction other = function.instruction(any_of_group(control));
  pb::Instruction& target = *function.mutable_instruction(at);
  const uint32_t how = random.below(8);
  if (how == 0) {
    function.mutable_instruction()->DeleteSubrange(at, 1);
  } else if (how == 1) {
    target.set_opcode(random.between(spv::OpVectorExtractDynamic, spv::OpUnreachable));
  } else if (how == 2) {
    target.set_result_type_id(other.result_type_id());
  } else if (how == 3) {
    target.set_opcode(other.opcode());
    *target.mutable_input_operand() = other.input_operand();
  } else if (target.input_operand_size() != 0) {
    const auto operand = static_cast<int>(random.below(static_cast<size_t>(target.input_operand_size())));
    const bool has_result = other.result_id() != 0 || other.input_operand_size() == 0;
    target.mutable_input_operand(operand)->set_operand_data(
        0, has_result ? other.result_id() : other.input_operand().rbegin()->operand_data(0));
  }
}

TEST(Donation, ADamagedFunctionIsRefusedOrValid) {
  const Original original = read_original(bundled_shader_folder() / "run_length.comp.spv");
  const Donors donors = bundled_donors();
  uint32_t accepted = 0;
  for (uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    State state = original.state;
    const Log log = generate(original, only_donations(donors, seed)).log;
    for (const pb::Transformation& step : log.transformation()) {
      for (int i = 0; i < 100 && step.has_add_function(); ++i) {
        pb::Transformation damaged = step;
        damage(*damaged.mutable_add_function(), random);
        State copy = state;
        if (damaged.SerializeAsString() == step.SerializeAsString() || apply_step(copy, damaged)) continue;
        ++accepted;
        EXPECT_EQ(validation_error(copy.module.words(), original.validator), std::nullopt) << "seed " << seed;
      }
      ASSERT_FALSE(apply_step(state, step));
    }
  }
  EXPECT_GT(accepted, 0U);
}

TEST(Donation, AKernelTakesShadersAndKernels) {
  const Original kernel = kernel_original();
  for (const Donors& donors : {bundled_donors(), Donors{{{"the kernel", kernel.state.module}}}}) {
    const Variant variant = generate(kernel, only_donations(donors, 2));
    EXPECT_GT(donations_in(variant.log, true) + donations_in(variant.log, false), 0U);
    EXPECT_EQ(validation_error(variant.words, kernel.validator), std::nullopt);
  }
}

TEST(Donation, AShaderPassesOverUnstructuredControlFlow) {
  const Original shader = read_original(bundled_shader_folder() / "run_length.comp.spv");
  EXPECT_EQ(why_passed_over({"the kernel", kernel_original().state.module}, shader.state),
            "none of its functions can be copied (1 without the structured control flow that a shader needs)");
}

}  // namespace
}  // namespace morph::test
