#include <gtest/gtest.h>

#include "engine/donor_files.h"
#include "engine/generate.h"
#include "hunt/soak.h"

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
