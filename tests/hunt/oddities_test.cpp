#include "hunt/results/oddities.h"

#include <gtest/gtest.h>

#include "hunt/results/traits.h"
#include "spirv/tools.h"

namespace morph::hunt {
namespace {

Words module_with_body(const std::string& body) {
  return assemble(R"(OpCapability Shader
    OpCapability Int16
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %ushort = OpTypeInt 16 0
    %pair = OpTypeVector %uint 2
    %halves = OpTypeVector %ushort 2
    %pointer = OpTypePointer Private %uint
    %true = OpConstantTrue %bool
    %one = OpConstant %uint 1
    %short = OpConstant %ushort 1
    %null = OpConstantNull %uint
    %nulls = OpConstantNull %pair
    %variable = OpVariable %pointer Private
    %main = OpFunction %void None %signature
    %start = OpLabel
    )" + body + " OpReturn OpFunctionEnd",
                  "", "spv1.3");
}

Traits oddities_in(const std::string& body) { return oddities_of(Module(module_with_body(body))); }

TEST(Oddities, AnInstructionThatFitsItsTypeIsNone) {
  EXPECT_EQ(oddities_in("%a = OpUConvert %uint %short %b = OpExtInst %uint %glsl UMin %one %a"), Traits());
  EXPECT_EQ(oddities_in("%a = OpSConvert %uint %short %b = OpExtInst %uint %glsl SMax %one %a"),
            (Traits{"OpSConvert against its type", "SMax against its type"}));
}

TEST(Oddities, ANullLaneMayComeOfFolding) {
  const Traits null_lane = {"a null lane in a constant"};
  EXPECT_EQ(oddities_in("%a = OpCompositeConstruct %pair %one %null"), null_lane);
  EXPECT_EQ(oddities_in("%a = OpCompositeInsert %pair %one %nulls 0"), null_lane);
  EXPECT_EQ(oddities_in("%a = OpISub %uint %one %one %b = OpCompositeConstruct %pair %a %one"), null_lane);
  EXPECT_EQ(oddities_in("%a = OpSNegate %pair %nulls"), null_lane);
  EXPECT_EQ(oddities_in("%a = OpIAdd %pair %nulls %nulls"), Traits());
}

TEST(Oddities, ALoadCountsOnlyIfItsValueLeavesItsLoop) {
  const auto using_after_loop = [](const std::string& value) {
    return oddities_in(R"(OpBranch %loop
      %loop = OpLabel
      %loaded = OpLoad %uint %variable
      %derived = OpNot %uint %loaded
      %other = OpNot %uint %one
      OpLoopMerge %after %loop None
      OpBranchConditional %true %after %loop
      %after = OpLabel
      OpStore %variable )" +
                       value);
  };
  EXPECT_EQ(using_after_loop("%derived"), Traits{"a load that is used after its loop"});
  EXPECT_EQ(using_after_loop("%other"), Traits());
}

TEST(Oddities, ATitleNamesAnInstructionOnceAndSteeringAvoidsItsWholeFamily) {
  const Traits traits = traits_of(module_with_body("%a = OpExtInst %uint %glsl SMax %one %one"));
  EXPECT_EQ(traits_for_title(traits), Traits{"integer min, max or clamp against its type"});
  Random random(1);
  EXPECT_EQ(one_thing_needed(traits, random),
            (Traits{"UMin", "SMin", "UMax", "SMax", "UClamp", "SClamp", "integer min, max or clamp"}));
  EXPECT_EQ(oddities_in("%a = OpBitcast %halves %one"), Traits{"a bitcast between widths"});
}

}  // namespace
}  // namespace morph::hunt
