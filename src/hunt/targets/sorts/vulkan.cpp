#include "hunt/targets/sort.h"

namespace morph::hunt {

const TargetSort& sorts::vulkan() {
  static const TargetSort sort{
      .name = "vulkan", .role = TargetSort::Role::RunningDriver, .locator = &kManifest, .make = make_driver};
  return sort;
}

const TargetSort& sorts::vulkan_compile() {
  static const TargetSort sort{
      .name = "vulkan-compile", .role = TargetSort::Role::CompilingDriver, .locator = &kManifest, .make = make_driver};
  return sort;
}

}  // namespace morph::hunt
