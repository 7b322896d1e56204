#include <algorithm>

#include "hunt/targets/sort.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

Route tint_route(const RouteRequest& request) {
  const Flags& flags = request.flags;
  // WGSL forbids derivatives that it cannot prove uniform, and SPIR-V does not.
  const Flags arguments = joined({kIn, "--allow-non-uniform-derivatives", "true", "-o", kOut}, flags);
  const auto writes = [&](const char* format) { return std::ranges::count(flags, format) != 0; };
  if (writes("wgsl")) return {{arguments, "wgsl"}, {{kIn, "-f", "spirv", "-o", kOut}, "spv"}};
  if (writes("glsl")) return through_glslang({arguments, "glsl"}, request.shader, GlslDialect::OpenGl);
  if (writes("hlsl")) return {{arguments, "hlsl"}};
  if (writes("msl")) return {{arguments, "metal"}};
  return {{arguments, "spv"}};
}

// One line of Tint's source reports every fault that its IR's validator finds, so that says nothing about the bug.
std::string tint_message(const std::string& log) {
  const auto line_at = [&](size_t start) { return printable(log.substr(start, log.find('\n', start) - start)); };
  if (const size_t last = log.rfind(" error: ");
      log.starts_with("Failed to parse SPIR-V: spirv error") && last != std::string::npos) {
    return "SPIR-V failed validation:" + line_at(last);
  }
  const size_t heading = log.find("IR validation failed");
  const size_t error = log.find("error: ", heading);
  if (error == std::string::npos) return telling_line(log);
  const std::string fault = line_at(error);
  // Any instruction may be the one that uses a value out of its scope.
  for (const char* misuse : {" is not in scope", " cannot be used in continuing block"}) {
    if (fault.find(misuse) != std::string::npos) return line_at(heading) + " error: a value" + misuse;
  }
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
                    {4, {"-f", "hlsl"}, "|hlsl"},
                    {4, {"-f", "msl"}, "|msl"}},
      .route = tint_route,
      .fixes_specialisations = true,
      .message_in = tint_message,
      .stated_limits = {"Failed to parse SPIR-V: unhandled ", "SPIR-V failed validation", "TINT_UNIMPLEMENTED",
                        "can't translate OpSpecConstantOp", "store to point_size is not",
                        // WGSL forbids these, even in code that never runs.
                        "must be less than the bit width of the lhs", "shift left operation results in sign change",
                        "integer division by zero is invalid", "clamp called with 'low' (",
                        "'offset' + 'count' must be less than", "cannot be represented as '",
                        "must only be called from uniform control flow",
                        "must only be called from subgroup uniform control flow", "invalid aliased pointer argument"},
      .signs_of_bad_output = {"constructor has too few inputs"}};
  return sort;
}

}  // namespace morph::hunt
