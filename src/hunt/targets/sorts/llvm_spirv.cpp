#include "hunt/targets/sort.h"

namespace morph::hunt {

// Khronos' translator from SPIR-V to LLVM's IR.
const TargetSort& sorts::llvm_spirv() {
  static const TargetSort sort{
      .name = "llvm-spirv",
      .diet = TargetSort::Diet::Kernels,
      .pipelines = {{2, {}}, {1, {"--spirv-target-env=CL2.0"}}, {1, {"--spirv-target-env=SPV-IR"}}},
      .route = [](const RouteRequest& request) -> Route {
        return {{joined({"-r", kIn, "-o", kOut}, request.flags), "bc"}};
      },
      .stated_limits = {"UnimplementedOpCode"}};
  return sort;
}

}  // namespace morph::hunt
