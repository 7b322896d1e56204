#include "hunt/targets/sort.h"

namespace morph::hunt {
namespace {

// LLVM's verifier names the rule first, and then quotes instructions that differ with each module.
std::string llvm_spirv_message(const std::string& log) {
  return telling_line(log.starts_with("Fails to verify module: ") ? log.substr(0, log.find('\n')) : log);
}

}  // namespace

// Khronos' translator from SPIR-V to LLVM's IR.
const TargetSort& sorts::llvm_spirv() {
  static const TargetSort sort{
      .name = "llvm-spirv",
      .diet = TargetSort::Diet::Kernels,
      .pipelines = {{2, {}}, {1, {"--spirv-target-env=CL2.0"}}, {1, {"--spirv-target-env=SPV-IR"}}},
      .route = [](const RouteRequest& request) -> Route {
        return {{joined({"-r", kIn, "-o", kOut}, request.flags), "bc"}};
      },
      .message_in = llvm_spirv_message,
      .stated_limits = {"UnimplementedOpCode"}};
  return sort;
}

}  // namespace morph::hunt
