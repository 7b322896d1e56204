#pragma once

#include <set>
#include <string>

#include "run/vulkan/api.h"
#include "run/vulkan/needs.h"

namespace morph::run {

// The features and properties that shaders can need. needs.def names its members.
struct AbilityStructures {
  VkPhysicalDeviceFeatures core;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  VkPhysicalDeviceVulkan13Features v13;
#define STRUCTURE(member, Type, type, extension) VkPhysicalDevice##Type member;
#include "run/vulkan/needs.def"
  VkPhysicalDeviceVulkan11Properties properties11;
  VkPhysicalDeviceVulkan12Properties properties12;
  VkPhysicalDeviceVulkan13Properties properties13;
  VkPhysicalDeviceMeshShaderPropertiesEXT mesh_limits;
  VkPhysicalDeviceAccelerationStructurePropertiesKHR scene_limits;
  VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_limits;
#ifdef VK_KHR_cooperative_matrix
  VkPhysicalDeviceCooperativeMatrixPropertiesKHR matrix_limits;
#endif
#ifdef VK_KHR_compute_shader_derivatives
  VkPhysicalDeviceComputeShaderDerivativesPropertiesKHR derivative_limits;
#endif
};

// What a physical device offers, and of that what we enable.
class Abilities {
 public:
  Abilities(const Instance& vk, VkPhysicalDevice physical);
  Abilities(const Abilities&) = delete;
  Abilities& operator=(const Abilities&) = delete;

  const VkPhysicalDeviceProperties& properties() const { return properties_; }
  const AbilityStructures& structures() const { return structures_; }
  // For making the device.
  const VkPhysicalDeviceFeatures2& enabled_features() const { return enabled_; }
  std::vector<const char*> enabled_extensions() const;

  // By a name in needs.def.
  bool has(std::string_view feature) const { return features_.contains(feature); }
  // The first thing that is missing, or nothing.
  std::optional<std::string> first_lack(const Needs& needs, VkShaderStageFlags stage) const;

 private:
  void read_properties(const Instance& vk, VkPhysicalDevice physical);
  void* chain_features();
  void name_features();
  void keep_only_named_features();
  uint32_t minor_version() const { return VK_API_VERSION_MINOR(properties_.apiVersion); }

  VkPhysicalDeviceProperties properties_{};
  AbilityStructures structures_{};
  VkPhysicalDeviceFeatures2 enabled_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  std::set<std::string, std::less<>> extensions_;
  std::set<std::string_view> features_;
};

}  // namespace morph::run
