#include "run/vulkan/abilities.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace morph::run {
namespace {

struct AbilityRow {
  std::string_view name;
  size_t place = 0;
};

// Each by its offset in AbilityStructures.
constexpr AbilityRow kFeatureRows[] = {
// NOLINTNEXTLINE(bugprone-macro-parentheses): offsetof takes no parentheses.
#define IMPLIED(member, feature) {#feature, offsetof(AbilityStructures, member.feature)},
#define FEATURE(capability, member, feature) IMPLIED(member, feature)
#include "run/vulkan/needs.def"
};

constexpr AbilityRow kSubgroupRows[] = {
#define SUBGROUP(capability, operation) {#operation, VK_SUBGROUP_FEATURE_##operation##_BIT},
#include "run/vulkan/needs.def"
};

// Each with the Vulkan 1.N that includes it.
constexpr AbilityRow kExtensionRows[] = {
#define STRUCTURE(member, Type, type, extension) {extension},
#define EXTENSION(spirv, core_since, vulkan) {vulkan, core_since},
#include "run/vulkan/needs.def"
    // Acceleration structures depend on it.
    {VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME},
};

// Puts a structure at the head of a chain.
template <typename Structure>
void link_structure(void*& chain, Structure& structure, VkStructureType type, bool is_known = true) {
  if (!is_known) return;
  structure.sType = type;
  structure.pNext = std::exchange(chain, &structure);
}

}  // namespace

Abilities::Abilities(const Instance& vk, VkPhysicalDevice physical) {
  vk.GetPhysicalDeviceProperties(physical, &properties_);
  if (properties_.apiVersion < VK_API_VERSION_1_2) fail("{} lacks Vulkan 1.2", properties_.deviceName);
  for (const VkExtensionProperties& extension :
       enumerate_vulkan(VkExtensionProperties(), vk.EnumerateDeviceExtensionProperties, physical, nullptr)) {
    extensions_.insert(extension.extensionName);
  }
  read_properties(vk, physical);
  enabled_.pNext = chain_features();
  vk.GetPhysicalDeviceFeatures2(physical, &enabled_);
  structures_.core = enabled_.features;
  name_features();
  keep_only_named_features();
}

void Abilities::read_properties(const Instance& vk, VkPhysicalDevice physical) {
  void* chain = nullptr;
  AbilityStructures& all = structures_;
  link_structure(chain, all.properties11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  link_structure(chain, all.properties12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  link_structure(chain, all.properties13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES,
                 minor_version() >= 3);
  link_structure(chain, all.mesh_limits, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT,
                 extensions_.contains(VK_EXT_MESH_SHADER_EXTENSION_NAME));
  link_structure(chain, all.scene_limits, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR,
                 extensions_.contains(VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME));
  link_structure(chain, all.ray_limits, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR,
                 extensions_.contains(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME));
#ifdef VK_KHR_cooperative_matrix
  link_structure(chain, all.matrix_limits, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_PROPERTIES_KHR,
                 extensions_.contains(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME));
#endif
#ifdef VK_KHR_compute_shader_derivatives
  link_structure(chain, all.derivative_limits,
                 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_PROPERTIES_KHR,
                 extensions_.contains(VK_KHR_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME));
#endif
  VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, chain};
  vk.GetPhysicalDeviceProperties2(physical, &head);
}

void* Abilities::chain_features() {
  void* chain = nullptr;
  link_structure(chain, structures_.v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  link_structure(chain, structures_.v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  link_structure(chain, structures_.v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, minor_version() >= 3);
#define STRUCTURE(member, Type, type, extension) \
  link_structure(chain, structures_.member, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, extensions_.contains(extension));
#include "run/vulkan/needs.def"
  return chain;
}

void Abilities::name_features() {
  for (const AbilityRow& row : kFeatureRows) {
    VkBool32 present = VK_FALSE;
    std::memcpy(&present, reinterpret_cast<const char*>(&structures_) + row.place, sizeof present);
    if (present != VK_FALSE) features_.insert(row.name);
  }
  const auto name_independence = [&](VkShaderFloatControlsIndependence level, const Independence& names) {
    if (level != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE) features_.insert(names.of_32_bits);
    if (level == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) features_.insert(names.of_all);
  };
  name_independence(structures_.properties12.denormBehaviorIndependence, kDenormIndependence);
  name_independence(structures_.properties12.roundingModeIndependence, kRoundingIndependence);
}

// The others, such as robustness, change the code that a compiler writes, or depend on extensions that we leave off.
void Abilities::keep_only_named_features() {
  const AbilityStructures offered = structures_;
  structures_.core = {};
  structures_.v11 = {};
  structures_.v12 = {};
  structures_.v13 = {};
#define STRUCTURE(member, Type, type, extension) structures_.member = {};
#include "run/vulkan/needs.def"
  for (const AbilityRow& row : kFeatureRows) {
    std::memcpy(reinterpret_cast<char*>(&structures_) + row.place, reinterpret_cast<const char*>(&offered) + row.place,
                sizeof(VkBool32));
  }
  enabled_.pNext = chain_features();
  enabled_.features = structures_.core;
}

std::vector<const char*> Abilities::enabled_extensions() const {
  std::vector<const char*> enabled;
  for (const std::string& name : extensions_) {
    const AbilityRow* row = std::ranges::find(kExtensionRows, name, &AbilityRow::name);
    if (row != std::end(kExtensionRows) && (row->place == 0 || row->place > minor_version())) {
      enabled.push_back(name.c_str());
    }
  }
  return enabled;
}

std::optional<std::string> Abilities::first_lack(const Needs& needs, VkShaderStageFlags stage) const {
  if (needs.minor_version > minor_version()) return fmt::format("Vulkan 1.{}", needs.minor_version);
  for (const Needs::Extension& extension : needs.extensions) {
    const bool core = extension.core_since != 0 && extension.core_since <= minor_version();
    if (!core && !extensions_.contains(extension.name)) return extension.name;
  }
  for (const std::string& feature : needs.features) {
    if (!has(feature)) return feature;
  }
  for (const std::vector<std::string>& choices : needs.alternatives) {
    if (std::ranges::none_of(choices, [&](const std::string& feature) { return has(feature); })) return choices[0];
  }
  const VkPhysicalDeviceVulkan11Properties& subgroups = structures_.properties11;
  for (const std::string& operation : needs.subgroup_operations) {
    const size_t bit = std::ranges::find(kSubgroupRows, operation, &AbilityRow::name)->place;
    if ((subgroups.subgroupSupportedOperations & bit) == 0 || (subgroups.subgroupSupportedStages & stage) == 0) {
      return fmt::format("VK_SUBGROUP_FEATURE_{}_BIT in this stage", operation);
    }
  }
  return std::nullopt;
}

}  // namespace morph::run
