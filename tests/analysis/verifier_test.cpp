#include "analysis/verifier.h"

#include <gtest/gtest.h>

#include "engine/donor_files.h"
#include "engine/generate.h"
#include "ir/annotations.h"
#include "kinds/registry.h"
#include "spirv/environment.h"
#include "support/places.h"

namespace morph::test {
namespace {

class Verifier : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(verification_error(module_, analyses_), std::nullopt); }

  // Makes a different edit in a twin of the module, so that the counters match while the caches are of the other.
  template <typename Seen, typename Unseen>
  std::string error_after_swapping(Seen seen, Unseen unseen) {
    Module twin = module_;
    seen(module_);
    EXPECT_EQ(verification_error(module_, analyses_), std::nullopt);
    unseen(twin);
    module_ = twin;
    return verification_error(module_, analyses_).value_or("");
  }

  Module module_{assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    %1 = OpTypeVoid
    %2 = OpTypeFunction %1
    %3 = OpTypeInt 32 0
    %4 = OpTypeStruct %3
    %5 = OpTypePointer Private %3
    %6 = OpVariable %5 Private
    %10 = OpFunction %1 None %2
    %11 = OpLabel
    %12 = OpUndef %3
    OpBranch %13
    %13 = OpLabel
    OpReturn
    %14 = OpLabel
    OpReturn
    OpFunctionEnd)",
                          "the module")};
  Analyses analyses_;
};

TEST_F(Verifier, NoticesStaleControlFlow) {
  const auto branch_to = [](Id label) {
    return [label](Module& module) { module.set_operand(module.block(11).terminator(), 0, label); };
  };
  EXPECT_EQ(error_after_swapping(branch_to(13), branch_to(14)), "the cached order of blocks of function %10 is stale");
}

TEST_F(Verifier, NoticesStaleEffects) {
  const auto make = [](spv::Op opcode) {
    return [opcode](Module& module) { module.rewrite(module.def(12), opcode, {6}); };
  };
  EXPECT_EQ(error_after_swapping(make(spv::OpCopyObject), make(spv::OpLoad)),
            "the cached set of effects of function %10 is stale");
}

TEST_F(Verifier, NoticesStaleTraits) {
  decorate(module_, 4, spv::DecorationBlock);
  EXPECT_EQ(verification_error(module_, analyses_), "the cached traits of %4 are stale");
}

TEST(CachedAnalyses, AreRightAfterEveryGeneratedStep) {
  const Donors donors = bundled_donors();
  const std::vector<Path> shaders = bundled_shaders();
  for (size_t at = 0; at < shaders.size(); at += 5) {
    const Original original = read_original(shaders[at]);
    const Log log = generate(original, {.seed = at, .steps = 400, .donors = &donors, .features = every_feature()}).log;
    State state = starting_state(original, log);
    for (const pb::Transformation& step : log.transformation()) {
      ASSERT_STREQ(apply_step(state, step).name, nullptr);
      ASSERT_EQ(verification_error(state.module, state.analyses), std::nullopt)
          << shaders[at] << ": " << kind_of(step)->name;
    }
  }
}

}  // namespace
}  // namespace morph::test
