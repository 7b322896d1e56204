#include "ir/module.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/random.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/verifier.h"
#include "spirv/module_file.h"
#include "spirv/tools.h"
#include "support/places.h"

namespace morph {
namespace {

Words small_module() {
  return assemble(R"(
    OpCapability Shader
    OpCapability Int64
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %10 "main"
    OpExecutionMode %10 LocalSize 1 1 1
    %9 = OpString "a.comp"
    OpName %12 "sum"
    OpDecorate %12 RelaxedPrecision
    %1 = OpTypeVoid
    %2 = OpTypeFunction %1
    %3 = OpTypeInt 32 1
    %4 = OpConstant %3 -5
    %5 = OpTypeInt 64 0
    %6 = OpConstant %5 4
    OpLine %9 1 1
    %10 = OpFunction %1 None %2
    %11 = OpLabel
    OpLine %9 2 1
    %12 = OpIAdd %3 %4 %4
    OpSelectionMerge %13 None
    OpSwitch %6 %13 4 %14
    %14 = OpLabel
    OpBranch %13
    %13 = OpLabel
    OpReturn
    OpNoLine
    OpFunctionEnd)",
                  "test");
}

TEST(Module, HintsAndWeightsLeaveControlFlowCached) {
  Module module(small_module());
  const Block header = module.block(11);
  const auto version = [&] { return header.function().control_flow_version(); };
  module.rewrite(header.terminator(), spv::OpBranchConditional, {4, 13, 14});
  const uint32_t before = version();
  module.set_operand(header.merge(), 1, spv::SelectionControlFlattenMask);
  module.rewrite(header.terminator(), spv::OpBranchConditional, {4, 13, 14, 1, 2});
  EXPECT_EQ(version(), before);
  module.rewrite(header.terminator(), spv::OpBranchConditional, {4, 13, 13, 1, 2});
  EXPECT_NE(version(), before);
}

TEST(Module, WritesBackWhatItRead) {
  EXPECT_EQ(Module(small_module()).words(), small_module());
  ASSERT_FALSE(test::bundled_shaders().empty());
  for (const Path& path : test::bundled_shaders()) {
    const Words words = read_module_file(path);
    const Module module(words);
    EXPECT_EQ(module.words(), words) << path;
    EXPECT_EQ(verification_error(module), std::nullopt) << path;
  }
}

TEST(Module, PassesAnUnknownInstructionThroughAndKeepsItsIdsTaken) {
  Words words = small_module();
  words[3] = 100;
  words.insert(words.end() - 3, {3U << 16 | 0xfff0, 3, 77});
  const Module module(words);
  EXPECT_EQ(module.words(), words);
  EXPECT_FALSE(module.is_fresh(77));
  EXPECT_TRUE(module.is_fresh(78));
}

TEST(Module, CountsAWideCaseAsOneOperand) {
  const Module module(small_module());
  const Inst branch = module.block(11).terminator();
  EXPECT_EQ(branch.word_of_operand(3), 4U);
  EXPECT_EQ(branch.operand_of_word(4), 3U);
  EXPECT_EQ(module.block(11).successors(), (std::vector{module.block(13), module.block(14)}));
  EXPECT_EQ(module.uses(4).to_vector().size(), 2U);
}

TEST(Module, ViewsOfNothingAnswerWithNothing) {
  const Module module(small_module());
  EXPECT_FALSE(module.def(4'000'000'000).def(3).block().function().entry().terminator().type().pointee());
  EXPECT_FALSE(module.block(4));
  EXPECT_FALSE(module.type(4));
  EXPECT_EQ(index_value(module.def(4)), std::nullopt);
}

TEST(Module, ErasingTakesNamesAndDecorationsAlong) {
  Module module(small_module());
  EXPECT_EQ(name_of(module, 12), "sum");
  module.erase(module.def(12));
  EXPECT_TRUE(module.is_fresh(12));
  EXPECT_EQ(validation_error(module.words(), {}), std::nullopt);
}

TEST(Module, FindsDecorationsAddedBeforeAndAfterOtherUses) {
  Module module(small_module());
  module.add(Position::after(module.def(12)), spv::OpSNegate, 3, 100, {12});
  decorate(module, 12, spv::DecorationNoContraction);
  module.add(Position::after(module.def(12)), spv::OpNot, 3, 101, {12});
  EXPECT_EQ(decorations(module, 12).size(), 2U);
  EXPECT_EQ(verification_error(module), std::nullopt);
}

TEST(Module, ACopyIsASnapshot) {
  Module module(small_module());
  const Module snapshot = module;
  module.set_operand(module.def(4), 0, 9);
  EXPECT_EQ(module.find(spv::OpConstant, 3, {9}), 4U);
  EXPECT_EQ(snapshot.words(), small_module());
}

TEST(Module, IndexesSurviveManyEditsAtOnePlace) {
  Module module(small_module());
  Random random(1);
  for (Id id = 100; id < 4000; id += 2) {
    module.declare(spv::OpConstant, 3, id, {random.below(500)});
    const Inst added = module.add(Position::after(module.def(12)), spv::OpIMul, 3, id + 1, {id, 4});
    if (random.percent(30)) module.rewrite(added, spv::OpSNegate, {id});
    if (random.percent(10)) module.erase(added);
  }
  EXPECT_EQ(verification_error(module), std::nullopt);
  EXPECT_EQ(validation_error(module.words(), {}), std::nullopt);
}

TEST(Module, HasTheCapabilitiesThatItsOwnImply) {
  const Module module(assemble("OpCapability GeometryPointSize", "test", "spv1.0"));
  EXPECT_TRUE(module.has_capability(spv::CapabilityMatrix));
  EXPECT_FALSE(module.has_capability(spv::CapabilityKernel));
}

TEST(Module, RefusesACutOffFunction) {
  Words words = small_module();
  words.pop_back();
  EXPECT_THROW(Module{words}, Error);
}

}  // namespace
}  // namespace morph
