#include "run/vulkan/needs.h"

#include <array>
#include <map>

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

// Whether a combined image sampler can serve as it.
bool is_part_of_combined(const Resource& resource) {
  return resource.has_sampler() || resource.sort == Resource::Sort::SampledImage;
}

void merge_binding(Resource& binding, const Resource& alias) {
  const bool same_image = !binding.has_image() || !alias.has_image() ||
                          (binding.dim() == alias.dim() && binding.is_layered() == alias.is_layered() &&
                           wide_format(binding.texel_component()) == wide_format(alias.texel_component()));
  if (!same_image || (binding.sort != alias.sort && !(is_part_of_combined(binding) && is_part_of_combined(alias)))) {
    fail("variables of different sorts share set {}, binding {}", binding.set, binding.binding);
  }
  if (binding.sort != alias.sort) binding.sort = Resource::Sort::CombinedImageSampler;
  if (!binding.has_image()) binding.type = alias.type;
  binding.count = std::max(binding.count, alias.count);
  binding.compared |= alias.compared;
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

void require_suppliable(const Module& module, const Interface& interface) {
  for (const Inst global : module.section(Section::Globals)) {
    if (Type(global).storage_class() == spv::StorageClassPhysicalStorageBuffer) fail("cannot supply device addresses");
  }
  for (const Resource& resource : interface.resources) {
    if (resource.used && resource.has_image() && resource.is_multisampled()) fail("cannot supply a multisampled image");
  }
}

std::vector<Resource> bindings_of(const Interface& interface, const Inputs& inputs) {
  std::vector<Resource> bindings;
  for (Resource resource : interface.resources) {
    if (!resource.used) continue;
    if (resource.sort == Resource::Sort::Other) fail("cannot supply an {}", op_name(resource.type.opcode()));
    const auto is_given = [&](Slot slot) {
      if (resource.is_buffer()) return inputs.buffers.contains(slot);
      return resource.has_image() ? inputs.images.contains(slot) : inputs.samplers.contains(slot);
    };
    uint32_t given = 0;
    while (is_given(resource.slot(given))) ++given;
    if (resource.count == 0) resource.count = std::max(given, 1U);
    if (given < resource.count && resource.sort != Resource::Sort::Sampler) {
      fail("the inputs lack set {}, binding {}", resource.set, resource.binding);
    }
    if (!bindings.empty() && bindings.back().slot() == resource.slot()) {
      merge_binding(bindings.back(), resource);
    } else {
      bindings.push_back(resource);
    }
  }
  return bindings;
}

const std::vector<LocationValue>& values_at_location(const Inputs& inputs, uint32_t location, uint32_t count) {
  const auto found = inputs.locations.find(location);
  if (found == inputs.locations.end() || found->second.size() < count) fail("the inputs lack location {}", location);
  return found->second;
}

Bytes attribute_bytes(const Interface& interface, const Inputs& inputs, uint32_t location) {
  if (std::ranges::any_of(interface.inputs, [](const Varying& input) { return input.type.width() == 64; })) {
    fail("cannot supply 64-bit vertex attributes");
  }
  const auto* first =
      reinterpret_cast<const uint8_t*>(values_at_location(inputs, location, inputs.vertex_count).data());
  return {first, first + inputs.vertex_count * sizeof(LocationValue)};
}

Sampler sampler_at(const Inputs& inputs, Slot slot) {
  return inputs.samplers.contains(slot) ? inputs.samplers.at(slot) : Sampler();
}

std::map<uint32_t, spv::ImageFormat> location_formats(const std::vector<Varying>& varyings) {
  std::map<uint32_t, spv::ImageFormat> formats;
  for (const Varying& varying : varyings) {
    formats.emplace(varying.location, wide_format(varying.type));
    formats.emplace(varying.first_word(varying.type.lanes() - 1) / 4, wide_format(varying.type));
  }
  return formats;
}

VulkanFormat vulkan_format(spv::ImageFormat format) {
  switch (format) {
#define FORMAT(spirv, vulkan)   \
  case spv::ImageFormat##spirv: \
    return {#vulkan, VK_FORMAT_##vulkan};
#include <algorithm>

#include "run/vulkan/formats.def"
#undef FORMAT
    default:
      fail("an image has no format");
  }
}

}  // namespace morph::run
