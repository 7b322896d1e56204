#include "run/vulkan/device.h"

#include <link.h>

#include "run/vulkan/device_choice.h"
#include "spirv/environment.h"

namespace morph::run {
namespace {

// A shim accepts work and executes none. A launcher may preload it, so the runner cannot know.
bool is_drm_shim_loaded() {
  const auto is_shim = [](dl_phdr_info* library, size_t /*size*/, void* /*data*/) {
    return Path(library->dlpi_name).filename().string().find("drm_shim") != std::string::npos ? 1 : 0;
  };
  return dl_iterate_phdr(is_shim, nullptr) != 0;
}

Features addable_features(const Abilities& abilities) {
  Features features{spirv_version(1, abilities.properties().apiVersion >= VK_API_VERSION_1_3 ? 6 : 5)};
  for (const Word capability : kAddableCapabilities) {
    Needs needs;
    add_capability_needs(capability, needs);
    if (!abilities.first_lack(needs, VK_SHADER_STAGE_ALL)) features.capabilities.push_back(capability);
  }
  return features;
}

std::string version_text(uint32_t version) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

DeviceInfo describe_device(const Abilities& abilities) {
  const VkPhysicalDeviceProperties& device = abilities.properties();
  const VkPhysicalDeviceVulkan11Properties& subgroups = abilities.structures().properties11;
  const VkPhysicalDeviceVulkan12Properties& driver = abilities.structures().properties12;
  const VkPhysicalDeviceVulkan13Properties& sizes = abilities.structures().properties13;
  // These compile for a GPU that is not there.
  const bool pretends = is_drm_shim_loaded() ||
                        (driver.driverID == VK_DRIVER_ID_MESA_RADV && std::getenv("RADV_FORCE_FAMILY") != nullptr);
  const std::string version = driver.driverInfo[0] != '\0' ? driver.driverInfo : version_text(device.driverVersion);
  return {.name = device.deviceName,
          .driver = fmt::format("{} {}", driver.driverName, version),
          .vulkan_version = version_text(device.apiVersion),
          .runs = !pretends,
          .features = addable_features(abilities),
          .subgroup_stages = subgroups.subgroupSupportedStages,
          .subgroup_size = sizes.minSubgroupSize == sizes.maxSubgroupSize ? sizes.maxSubgroupSize : 0,
          .has_quads_in_all_stages = subgroups.subgroupQuadOperationsInAllStages != VK_FALSE,
          .is_software = device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
}

}  // namespace

Device::Device(const std::string& wanted)
    : physical(choose_device(*this, wanted)), abilities(*this, physical), info_(describe_device(abilities)) {
  const auto families = enumerate_vulkan(VkQueueFamilyProperties(), GetPhysicalDeviceQueueFamilyProperties, physical);
  constexpr VkQueueFlags kWanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  while (queue_family < families.size() && (families[queue_family].queueFlags & kWanted) != kWanted) ++queue_family;
  if (queue_family == families.size()) fail("{} has no queue for graphics and compute", info_.name);
  const std::vector<const char*> extensions = abilities.enabled_extensions();
  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queue_family, 1, &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &abilities.enabled_features(),
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues,
                                .enabledExtensionCount = count_of(extensions),
                                .ppEnabledExtensionNames = extensions.data()};
  const VkResult result = CreateDevice(physical, &info, nullptr, &handle);
  check_made(result, handle, "making the device");
  GetDeviceQueue(handle, queue_family, 0, &queue);
}

VkFormatProperties Device::format_properties(VkFormat format) const {
  VkFormatProperties properties{};
  GetPhysicalDeviceFormatProperties(physical, format, &properties);
  return properties;
}

bool Device::can_make(const VkImageCreateInfo& image) const {
  VkImageFormatProperties most{};
  return GetPhysicalDeviceImageFormatProperties(physical, image.format, image.imageType, image.tiling, image.usage,
                                                image.flags, &most) == VK_SUCCESS &&
         image.extent.width <= most.maxExtent.width && image.extent.height <= most.maxExtent.height &&
         image.extent.depth <= most.maxExtent.depth && image.arrayLayers <= most.maxArrayLayers &&
         image.mipLevels <= most.maxMipLevels && (most.sampleCounts & image.samples) != 0;
}

uint32_t Device::memory_type(uint32_t allowed, VkMemoryPropertyFlags wanted) const {
  VkPhysicalDeviceMemoryProperties memory;
  GetPhysicalDeviceMemoryProperties(physical, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
  }
  fail("the device has no suitable memory");
}

}  // namespace morph::run
