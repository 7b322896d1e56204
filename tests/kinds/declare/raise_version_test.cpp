// Older assemblers lack the name of this capability, so its case cannot be in a .steps file.

#include <gtest/gtest.h>

#include "engine/donor_files.h"
#include "engine/original.h"
#include "kinds/registry.h"

namespace morph::test {
namespace {

TEST(RaiseVersion, StopsBeforeEntryPointsWouldHaveToListUntypedVariables) {
  State state = read_original(bundled_shader_folder() / "bit_mixer.frag.spv").state;
  pb::Transformation step;
  step.mutable_raise_version()->set_minor_version(4);
  State ordinary = state;
  EXPECT_STREQ(apply_step(ordinary, step).name, nullptr);

  constexpr Word kUntypedPointers = 4473;
  state.module.add(Position::end_of(Section::Capabilities), spv::OpCapability, 0, 0, {kUntypedPointers});
  EXPECT_STREQ(apply_step(state, step).name, "interface_is_unknown");
}

}  // namespace
}  // namespace morph::test
