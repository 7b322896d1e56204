#include "hunt/targets/sort.h"

namespace morph::hunt {

// Intel's compiler for OpenCL.
const TargetSort& sorts::ocloc() {
  static const TargetSort sort{
      .name = "ocloc",
      .diet = TargetSort::Diet::Kernels,
      .pipelines = {{3, {"-device", "dg2"}},
                    {2, {"-device", "tgllp"}},
                    {2, {"-device", "bmg"}},
                    {1, {"-device", "dg2", "-options", "-cl-opt-disable"}}},
      .route = [](const RouteRequest& request) -> Route {
        return {{joined({"compile", "-q", "-spirv_input", "-file", kIn, "-o", kOut}, request.flags), "bin"}};
      }};
  return sort;
}

}  // namespace morph::hunt
