#include "run/amber/amber.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "run/glsl_shaders.h"
#include "run/inputs/make_inputs.h"
#include "run/interpreter/interpreter.h"

namespace morph::run {
namespace {

class AmberTest : public test::GlslTest {
 protected:
  static std::string script_for(const Module& module) {
    const Inputs inputs = make_inputs(module);
    try {
      return amber_script(module, inputs, interpret(module, inputs));
    } catch (const Error& error) {
      return error.what();
    }
  }
};

TEST_F(AmberTest, ExpectsOnlyExactOutputs) {
  const std::string script = script_for(compile("comp", R"(
    layout(set = 1, binding = 2) buffer Data { uint exact; float loose; uint last; };
    void main() { exact = 7u; loose = sin(loose); last = 9u; })"));
  EXPECT_TRUE(script.starts_with("#!amber\n")) << script;
  EXPECT_TRUE(script.ends_with(R"(
  BIND BUFFER buffer_1_2 AS storage DESCRIPTOR_SET 1 BINDING 2
END

RUN pipeline 1 1 1

EXPECT buffer_1_2 IDX 0 EQ 7
EXPECT buffer_1_2 IDX 8 EQ 9
)")) << script;
}

TEST_F(AmberTest, ANameCannotEndTheShader) {
  const std::string script = script_for(compile("comp", "void main() { int BLEND = 1; }"));
  EXPECT_NE(script.find(R"("BLE\ND")"), std::string::npos) << script;
}

TEST_F(AmberTest, VertexOutputsGoThroughABuffer) {
  const std::string script = script_for(vertex_shader());
  EXPECT_NE(script.find("DEVICE_FEATURE vertexPipelineStoresAndAtomics\n"), std::string::npos);
  EXPECT_NE(script.find("EXPECT buffer_0_1 IDX 0 EQ"), std::string::npos);
}

TEST_F(AmberTest, AsksForSubgroupOperationsAndDemote) {
  const std::string script = script_for(compile("frag", R"(#extension GL_KHR_shader_subgroup_shuffle_relative : require
    #extension GL_EXT_demote_to_helper_invocation : require
    layout(location = 0) out vec4 colour;
    void main() { colour = subgroupShuffleUp(gl_FragCoord, 1); if (gl_FragCoord.x > 3.0) demote; })",
                                                "vulkan1.1"));
  for (const char* line : {"DEVICE_EXTENSION VK_EXT_shader_demote_to_helper_invocation\n",
                           "DEVICE_FEATURE SubgroupSupportedOperations.basic\n",
                           "DEVICE_FEATURE SubgroupSupportedOperations.shuffleRelative\n",
                           "DEVICE_FEATURE SubgroupSupportedStages.fragment\n"}) {
    EXPECT_NE(script.find(line), std::string::npos) << line << script.substr(0, 400);
  }
}

TEST_F(AmberTest, RefusesWhatAmberCannotExpress) {
  EXPECT_EQ(script_for(resource_shader()), "Amber has no layered or cube images");
  EXPECT_EQ(script_for(fragment_shader()), "Amber allows no gap between colour outputs");
}

}  // namespace
}  // namespace morph::run
