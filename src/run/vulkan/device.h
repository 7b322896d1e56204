#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <set>
#include <string>

#include "base/error.h"
#include "run/vulkan/runner.h"

// Only the worker's own files include this one. In them, an Error means "unsupported".
namespace morph::run {

// A Vulkan call that failed.
class DriverFailure : public Error {
 public:
  DriverFailure(Status status, const std::string& reason) : Error(reason), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

// Throws DriverFailure unless the call succeeded.
void check_vulkan(VkResult result, std::string_view doing);

// The features and boolean properties that shaders can need. needs.def names its members.
struct DeviceAbilities {
  VkPhysicalDeviceFeatures core;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  VkPhysicalDeviceVulkan13Features v13;
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_int64;
  VkPhysicalDeviceShaderClockFeaturesKHR clock;
  VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT interlock;
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR workgroup_layout;
  VkPhysicalDeviceVulkan11Properties properties11;
  VkPhysicalDeviceVulkan12Properties properties12;
  VkPhysicalDeviceVulkan13Properties properties13;
};

struct Needs;

// The driver's first device, a real GPU for choice. Making one is slow, so it is made once, with every feature that a
// shader could need. It lasts as long as the process.
class Device {
 public:
  // Throws Error.
  Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  DeviceInfo info() const;
  // Throws Error, naming the first thing that the device lacks.
  void require(const Needs& needs, VkShaderStageFlagBits stage) const;
  VkFormatProperties format_properties(VkFormat format) const;
  bool can_make(const VkImageCreateInfo& image) const;
  uint32_t memory_type(uint32_t allowed, VkMemoryPropertyFlags wanted) const;
  const VkPhysicalDeviceLimits& limits() const { return properties_.limits; }
  // Such drivers put off compiling until the draw.
  bool is_software() const { return properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }

  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  uint32_t queue_family = 0;

#define VULKAN_FUNCTION(name) PFN_vk##name name = nullptr;
#include "run/vulkan/functions.def"
#undef VULKAN_FUNCTION

 private:
  void choose_physical_device(VkInstance instance);
  void* chain_features();
  void create_device();
  Features addable_features() const;
  bool has_subgroup_operation(std::string_view name) const;
  bool has_feature(std::string_view name) const;

  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties_{};
  DeviceAbilities abilities_{};
  std::set<std::string, std::less<>> extensions_;
};

}  // namespace morph::run
