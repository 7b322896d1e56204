#include <algorithm>

#include "hunt/targets/sort.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

Route tint_route(const Flags& flags, const Shader& shader) {
  // WGSL forbids derivatives that it cannot prove uniform, and SPIR-V does not.
  const Flags arguments = joined({kIn, "--allow-non-uniform-derivatives", "true", "-o", kOut}, flags);
  const auto writes = [&](const char* format) { return std::ranges::count(flags, format) != 0; };
  if (writes("wgsl")) return {{arguments, "wgsl"}, {{kIn, "-f", "spirv", "-o", kOut}, "spv"}};
  if (writes("glsl")) return through_glslang({arguments, "glsl"}, shader, GlslDialect::OpenGl);
  if (writes("hlsl") || writes("msl")) return {{arguments, writes("msl") ? "metal" : "hlsl"}, "|hlsl"};
  return {{arguments, "spv"}};
}

// One line of Tint's source reports every fault that its IR's validator finds, so that says nothing about the bug.
std::string tint_message(const std::string& log) {
  const size_t heading = log.find("IR validation failed");
  const size_t error = log.find("error: ", heading);
  if (heading == std::string::npos || error == std::string::npos) return telling_line(log);
  const auto line_at = [&](size_t start) { return printable(log.substr(start, log.find('\n', start) - start)); };
  const std::string fault = line_at(error);
  return line_at(heading) + " " + fault.substr(0, fault.find('('));
}

}  // namespace

const TargetSort& sorts::tint() {
  static const TargetSort sort{
      .name = "tint",
      // It validates its input for Vulkan 1.1.
      .features = {spirv_version(1, 3),
                   {spv::CapabilityFloat16, spv::CapabilityGroupNonUniformVote,
                    spv::CapabilityGroupNonUniformArithmetic, spv::CapabilityGroupNonUniformBallot,
                    spv::CapabilityGroupNonUniformQuad}},
      .pipelines = {{35, {"-f", "spirv"}},
                    {15, {"-f", "spirv", "--disable-robustness", "true"}},
                    {28, {"-f", "wgsl"}},
                    {14, {"-f", "glsl", "--glsl-desktop", "true"}, "|glsl"},
                    {4, {"-f", "hlsl"}},
                    {4, {"-f", "msl"}, "|msl"}},
      .route = tint_route,
      .message_in = tint_message,
      .stated_limits = {"Failed to parse SPIR-V: unhandled ", "SPIR-V failed validation", "TINT_UNIMPLEMENTED",
                        "can't translate OpSpecConstantOp", "store to point_size is not"}};
  return sort;
}

}  // namespace morph::hunt
