#include <gtest/gtest.h>
#include <spirv-morph/invent.h>

namespace {

TEST(LibraryInventing, AnInventedShaderRunsAndItsVariantsAgree) {
  const spirv_morph::Invention made =
      spirv_morph::invent({.seed = 3, .allow = {"all"}, .stage = "comp", .instructions = 120});
  EXPECT_EQ(made.name, "invented-3.comp");
  EXPECT_EQ(interpret(made.module, made.inputs).status, spirv_morph::Outcome::Status::Result);
  const spirv_morph::Variant variant = generate(made.module, {.seed = 1, .steps = 40});
  EXPECT_EQ(compare(made.module, variant.module, made.inputs).verdict, spirv_morph::Comparison::Verdict::Same);
}

TEST(LibraryInventing, BadOptionsThrowThePublicError) {
  EXPECT_THROW(spirv_morph::invent({.allow = {"Int7"}}), spirv_morph::Error);
  EXPECT_THROW(spirv_morph::invent({.stage = "pixel"}), spirv_morph::Error);
}

}  // namespace
