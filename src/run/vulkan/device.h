#pragma once

#include "run/vulkan/abilities.h"
#include "run/vulkan/runner.h"

namespace morph::run {

// Making one is slow, so it is made once, with every feature that a shader could need. It lasts as long as the process.
class Device : public Instance {
 public:
  // `wanted` is as Driver::device. Throws Error.
  explicit Device(const std::string& wanted);

  const DeviceInfo& info() const { return info_; }
  VkFormatProperties format_properties(VkFormat format) const;
  bool can_make(const VkImageCreateInfo& image) const;
  uint32_t memory_type(uint32_t allowed, VkMemoryPropertyFlags wanted) const;
  const VkPhysicalDeviceLimits& limits() const { return abilities.properties().limits; }

  VkPhysicalDevice physical = VK_NULL_HANDLE;
  Abilities abilities;
  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  uint32_t queue_family = 0;

 private:
  DeviceInfo info_;
};

}  // namespace morph::run
