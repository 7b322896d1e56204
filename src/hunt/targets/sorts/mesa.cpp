// Mesa's drivers for GPUs, through drm-shim. Only RADV has checks that a release build can switch on: the others run
// theirs whenever they are built with assertions.
#include "hunt/targets/sort.h"

namespace morph::hunt {
namespace {

TargetSort shimmed(std::string_view name, Shim shim) {
  // Builds with assertions validate NIR after each pass, and this adds dominance.
  shim.environment.emplace_back("NIR_DEBUG", "validate_ssa_dominance");
  return {.name = name,
          .role = TargetSort::Role::CompilingDriver,
          .locator = &kShimmedManifest,
          .shim = std::move(shim),
          .make = make_driver};
}

}  // namespace

const TargetSort& sorts::radv() {
  static const TargetSort sort =
      shimmed("radv", {"radeon_icd",
                       "libamdgpu_noop_drm_shim.so",
                       "AMDGPU_GPU_ID",
                       "navi31",
                       {{"ACO_DEBUG", "validateir,validatera,validateopt,validate-livevars"}}});
  return sort;
}

const TargetSort& sorts::nvk() {
  static const TargetSort sort =
      shimmed("nvk", {"nouveau_icd", "libnouveau_noop_drm_shim.so", "NOUVEAU_CHIPSET", "172"});
  return sort;
}

const TargetSort& sorts::turnip() {
  static const TargetSort sort =
      shimmed("turnip", {"freedreno_icd", "libfreedreno_noop_drm_shim.so", "FD_GPU_ID", "750"});
  return sort;
}

const TargetSort& sorts::honeykrisp() {
  static const TargetSort sort = shimmed("honeykrisp", {"asahi_icd", "libasahi_noop_drm_shim.so"});
  return sort;
}

// The last three are untried: Debian has no shim for them on x86-64.

const TargetSort& sorts::panvk() {
  static const TargetSort sort = shimmed("panvk", {"panfrost_icd",
                                                   "libpanfrost_noop_drm_shim.so",
                                                   "PAN_GPU_ID",
                                                   "a867",
                                                   {{"PAN_I_WANT_A_BROKEN_VULKAN_DRIVER", "1"}}});
  return sort;
}

const TargetSort& sorts::v3dv() {
  static const TargetSort sort = shimmed("v3dv", {"broadcom_icd", "libv3d_noop_drm_shim.so", "V3D_GPU_ID", "42"});
  return sort;
}

const TargetSort& sorts::anv() {
  static const TargetSort sort =
      shimmed("anv", {"intel_icd", "libintel_noop_drm_shim.so", "INTEL_STUB_GPU_PLATFORM", "dg2"});
  return sort;
}

}  // namespace morph::hunt
