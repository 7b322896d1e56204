#include "run/vulkan/needs.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "run/vulkan/api.h"
#include "run/vulkan/runner.h"
#include "spirv/capabilities.h"

namespace morph::run {
namespace {

// Those of SPIRV-Headers, and those that Debian 12's release of it lacks.
namespace capabilities {
using namespace spv;
enum Newer : Word {
  CapabilityFloat8EXT = 4212,
  CapabilityFloat8CooperativeMatrixEXT = 4213,
  CapabilityUntypedPointersKHR = 4473,
  CapabilityQuadControlKHR = 5087,
  CapabilityBFloat16TypeKHR = 5116,
  CapabilityBFloat16DotProductKHR = 5117,
  CapabilityBFloat16CooperativeMatrixKHR = 5118,
  CapabilityRayTracingPositionFetchKHR = 5336,
  CapabilityRayQueryPositionFetchKHR = 5391,
  CapabilityCooperativeMatrixReductionsNV = 5430,
  CapabilityCooperativeMatrixConversionsNV = 5431,
  CapabilityCooperativeMatrixPerElementOperationsNV = 5432,
  CapabilityCooperativeMatrixTensorAddressingNV = 5433,
  CapabilityCooperativeMatrixBlockLoadsNV = 5434,
  CapabilityTensorAddressingNV = 5439,
  CapabilityCooperativeMatrixKHR = 6022,
  CapabilityReplicatedCompositesEXT = 6024,
  CapabilityFloatControls2 = 6029,
  CapabilityFMAKHR = 6030,
};
}  // namespace capabilities

struct NeedRow {
  Word capability = spv::CapabilityMax;
  const char* feature = nullptr;
  std::string_view feature_member;
  const char* subgroup_operation = nullptr;
  std::string_view spirv_extension;
  uint32_t core_since = 0;
  const char* vulkan_extension = nullptr;
};

constexpr NeedRow kNeedRows[] = {
#define FREE(capability) {capabilities::Capability##capability},
#define FEATURE(capability, member, feature) {capabilities::Capability##capability, #feature, #member},
#define IMPLIED(member, feature) FEATURE(Max, member, feature)
#define SUBGROUP(capability, operation) {capabilities::Capability##capability, nullptr, "", #operation},
#define EXTENSION(spirv, core_since, vulkan) {spv::CapabilityMax, nullptr, "", nullptr, spirv, core_since, vulkan},
#include "run/vulkan/needs.def"
};

void add_declared_needs(const Module& module, Needs& needs) {
  for (const Inst capability : module.section(Section::Capabilities)) add_capability_needs(capability[0], needs);
  for (const Inst extension : module.section(Section::Extensions)) {
    const NeedRow* row = std::ranges::find(kNeedRows, extension.string(0), &NeedRow::spirv_extension);
    if (row == std::end(kNeedRows)) {
      fail("cannot enable the extension {}", extension.string(0));
    }
    needs.extensions.push_back({row->vulkan_extension, row->core_since});
  }
}

}  // namespace

Needs needs_of(const Module& module, const Interface& interface) {
  constexpr std::array<uint32_t, 7> kVulkanForSpirv = {0, 1, 1, 1, 2, 2, 3};
  Needs needs{kVulkanForSpirv[std::min<size_t>(module.version() >> 8 & 0xff, kVulkanForSpirv.size() - 1)]};
  add_declared_needs(module, needs);
  add_implied_needs(module, interface, needs);
  return needs;
}

void add_capability_needs(Word capability, Needs& needs) {
  const NeedRow* row = std::ranges::find(kNeedRows, capability, &NeedRow::capability);
  if (row == std::end(kNeedRows)) fail("cannot enable the capability {}", enumerant_name("Capability", capability));
  std::vector<std::string> choices;
  for (const NeedRow& other : kNeedRows) {
    if (other.capability == capability && other.feature != nullptr) choices.emplace_back(other.feature);
  }
  if (choices.size() == 1) needs.features.insert(choices[0]);
  if (choices.size() > 1) needs.alternatives.push_back(std::move(choices));
  if (row->subgroup_operation != nullptr) needs.subgroup_operations.insert(row->subgroup_operation);
}

Features features_for(const Module& module, const DeviceInfo& device) {
  Features features = device.features;
  for (const Inst entry_point : module.section(Section::EntryPoints)) {
    const auto stage = static_cast<spv::ExecutionModel>(entry_point[0]);
    const bool has_subgroups = (device.subgroup_stages & stage_bit(stage)) != 0;
    const bool has_quads = device.has_quads_in_all_stages || always_has_quads(stage);
    std::erase_if(features.capabilities, [&](Word capability) {
      if (capability == spv::CapabilityGroupNonUniformQuad && !has_quads) return true;
      return !has_subgroups && capability_implies(capability, spv::CapabilityGroupNonUniform);
    });
  }
  return features;
}

bool is_vulkan_1_0_feature(std::string_view feature) {
  return std::ranges::any_of(
      kNeedRows, [&](const NeedRow& row) { return row.feature_member == "core" && row.feature == feature; });
}

}  // namespace morph::run
