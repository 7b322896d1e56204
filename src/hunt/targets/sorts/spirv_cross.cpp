#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "hunt/targets/compiler.h"
#include "spirv/capabilities.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

constexpr const char* kEmptyComputeShader = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %1 "main"
OpExecutionMode %1 LocalSize 1 1 1
%2 = OpTypeVoid
%3 = OpTypeFunction %2
%1 = OpFunction %2 None %3
%4 = OpLabel
OpReturn
OpFunctionEnd)";

class SpirvCross : public Compiler {
 public:
  using Compiler::Compiler;

 private:
  // It does not say which versions it reads, so it is tried. Every release that reads 1.5 knows our capabilities.
  Features probe_features() const {
    Features features = every_feature();
    // GLSL has no pointers.
    std::erase_if(features.capabilities, [](Word capability) {
      return capability_implies(capability, spv::CapabilityVariablePointersStorageBuffer);
    });
    for (; features.highest_version >= spirv_version(1, 5); features.highest_version -= spirv_version(0, 1)) {
      const Words probe = assemble(kEmptyComputeShader, "", environment_for(features.highest_version, false));
      write_input(probe);
      if (run::run_process(own_command({input_path()}), limits({}), spec().environment).succeeded()) return features;
    }
    return {};
  }

  Features supported_features(const Shader& /*shader*/) override {
    if (!features_) features_ = probe_features();
    return *features_;
  }

  std::optional<Features> features_;
};

Route cross_route(const RouteRequest& request) {
  const Flags& flags = request.flags;
  const bool is_for_vulkan = std::ranges::count(flags, "-V") != 0;
  const Call call{joined({kIn, "--output", kOut}, flags), is_for_vulkan ? "glsl" : "txt"};
  return is_for_vulkan ? through_glslang(call, request.shader, GlslDialect::Vulkan) : Route{call};
}

// An exception that nothing catches is named on a line before its message.
std::string cross_message(const std::string& log) {
  return (log.find("CompilerError") != std::string::npos ? "CompilerError: " : "") + telling_line(log);
}

}  // namespace

const TargetSort& sorts::spirv_cross() {
  static const TargetSort sort{
      .name = "spirv-cross",
      .version_arguments = {"--revision"},
      .pipelines = {{3, {"-V", "--version", "460", "--no-es"}},
                    {1, {"--hlsl", "--shader-model", "62"}},
                    {1, {"--msl", "--msl-version", "20300"}}},
      .route = cross_route,
      .keeps_form = true,
      .message_in = cross_message,
      // An exception is how it says that the language cannot express something.
      .stated_limits = {"SPIRV-Cross threw an exception", "CompilerError"},
      .signs_of_bad_output = {"cannot convert from", "wrong operand types", "only allowed in loops",
                              "no matching overloaded function", "' : undeclared identifier"},
      .make = make_as<SpirvCross>};
  return sort;
}

}  // namespace morph::hunt
