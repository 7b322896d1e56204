#include "run/vulkan/needs.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "run/vulkan/device.h"
#include "spirv/capabilities.h"

namespace morph::run {
namespace {

struct NeedRow {
  spv::Capability capability = spv::CapabilityMax;
  const char* feature = nullptr;
  std::string_view feature_member;
  const char* subgroup_operation = nullptr;
  std::string_view spirv_extension;
  uint32_t core_since = 0;
  const char* vulkan_extension = nullptr;
};

constexpr NeedRow kNeedRows[] = {
#define FREE(capability) {spv::Capability##capability},
#define FEATURE(capability, member, feature) {spv::Capability##capability, #feature, #member},
#define SUBGROUP(capability, operation) {spv::Capability##capability, nullptr, "", #operation},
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

void add_implied_needs(const Module& module, const Interface& interface, Needs& needs) {
  for (const Inst mode : module.section(Section::ExecutionModes)) {
    if (mode[1] == spv::ExecutionModeLocalSizeId) needs.features.insert("maintenance4");
    if (mode[1] >= spv::ExecutionModeDenormPreserve && mode[1] <= spv::ExecutionModeRoundingModeRTZ) {
      needs.features.insert(fmt::format("shader{}Float{}", enumerant_name("ExecutionMode", mode[1]), mode[2]));
    }
  }
  for (const Inst global : module.section(Section::Globals)) {
    if (global.is(spv::OpVariable) && global[0] == spv::StorageClassWorkgroup && global.size() > 1) {
      needs.features.insert("shaderZeroInitializeWorkgroupMemory");
    }
  }
  const bool stores = std::ranges::any_of(interface.resources, [](const Resource& resource) {
    return resource.used && (resource.sort == Resource::Sort::StorageBuffer || resource.is_storage_image());
  });
  if (stores && interface.stage == spv::ExecutionModelFragment) needs.features.insert("fragmentStoresAndAtomics");
  if (stores && interface.stage == spv::ExecutionModelVertex) needs.features.insert("vertexPipelineStoresAndAtomics");
}

}  // namespace

Needs needs_of(const Module& module, const Interface& interface) {
  if (!interface.is_runnable()) fail("the module has no compute, fragment or vertex shader");
  constexpr std::array<uint32_t, 7> kVulkanForSpirv = {0, 1, 1, 1, 2, 2, 3};
  Needs needs{kVulkanForSpirv[std::min<size_t>(module.version() >> 8 & 0xff, kVulkanForSpirv.size() - 1)]};
  add_declared_needs(module, needs);
  add_implied_needs(module, interface, needs);
  return needs;
}

void add_capability_needs(Word capability, Needs& needs) {
  const NeedRow* row = std::ranges::find(kNeedRows, capability, &NeedRow::capability);
  if (row == std::end(kNeedRows)) fail("cannot enable the capability {}", enumerant_name("Capability", capability));
  if (row->feature != nullptr) needs.features.insert(row->feature);
  if (row->subgroup_operation != nullptr) needs.subgroup_operations.insert(row->subgroup_operation);
}

Features features_for(const Module& module, const DeviceInfo& device) {
  const bool has_subgroups = std::ranges::all_of(module.section(Section::EntryPoints), [&](Inst entry_point) {
    return entry_point[0] <= spv::ExecutionModelGLCompute && (device.subgroup_stages >> entry_point[0] & 1) != 0;
  });
  Features features = device.features;
  std::erase_if(features.capabilities, [&](Word capability) {
    return !has_subgroups && capability_implies(capability, spv::CapabilityGroupNonUniform);
  });
  return features;
}

bool is_vulkan_1_0_feature(std::string_view feature) {
  return std::ranges::any_of(
      kNeedRows, [&](const NeedRow& row) { return row.feature_member == "core" && row.feature == feature; });
}

}  // namespace morph::run
