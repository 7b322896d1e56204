#pragma once

#include <gtest/gtest.h>

#include "ir/module.h"

namespace morph::test {

// For tests of interfaces, which are far shorter in GLSL than in assembly. Skipped where glslang is missing.
class GlslTest : public testing::Test {
 protected:
  void SetUp() override;

  // `stage` is as glslang names it, such as "comp". The source has no #version line.
  static Module compile(const std::string& stage, const std::string& source,
                        const std::string& target_env = "vulkan1.0");

  // Between them they have every sort of input and output that Inputs and Outcome can hold.
  static Module resource_shader();
  static Module fragment_shader();
  static Module vertex_shader(const std::string& target_env = "vulkan1.0");
};

}  // namespace morph::test
