#include "run/vulkan/device.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "run/vulkan/needs.h"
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

// A feature by its offset in DeviceAbilities, a subgroup operation by its bit, or an extension.
struct AbilityRow {
  std::string_view name;
  size_t place = 0;
};

constexpr AbilityRow kAbilityRows[] = {
#define FREE(capability)
// NOLINTNEXTLINE(bugprone-macro-parentheses): offsetof takes no parentheses.
#define FEATURE(capability, member, feature) {#feature, offsetof(DeviceAbilities, member.feature)},
#define SUBGROUP(capability, operation) {#operation, VK_SUBGROUP_FEATURE_##operation##_BIT},
#define EXTENSION(spirv, core_since, vulkan) {vulkan, core_since},
#include "run/vulkan/needs.def"
};

const AbilityRow* ability_named(std::string_view name) {
  const AbilityRow* row = std::ranges::find(kAbilityRows, name, &AbilityRow::name);
  return row != std::end(kAbilityRows) ? row : nullptr;
}

// Vulkan's idiom of one call for the count and another for the items.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate_vulkan(Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  function(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

}  // namespace

void check_vulkan(VkResult result, std::string_view doing) {
  if (result >= VK_SUCCESS) return;
  Status status = result == VK_ERROR_DEVICE_LOST ? Status::DeviceLost : Status::Rejected;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) status = Status::OutOfMemory;
  throw DriverFailure(status, fmt::format("VkResult {} while {}", static_cast<int>(result), doing));
}

Device::Device() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (loader == nullptr) fail("cannot open the Vulkan loader: {}", dlerror());
  const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "spirv-morph", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check_vulkan(reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&info, nullptr, &instance),
               "loading the driver");
#define VULKAN_FUNCTION(name) name = reinterpret_cast<PFN_vk##name>(find(instance, "vk" #name));
#include "run/vulkan/functions.def"
#undef VULKAN_FUNCTION
  choose_physical_device(instance);
  create_device();
}

void Device::choose_physical_device(VkInstance instance) {
  for (VkPhysicalDevice candidate : enumerate_vulkan<VkPhysicalDevice>(EnumeratePhysicalDevices, instance)) {
    VkPhysicalDeviceProperties properties;
    GetPhysicalDeviceProperties(candidate, &properties);
    if (physical_ != VK_NULL_HANDLE && (!is_software() || properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU))
      continue;
    physical_ = candidate;
    properties_ = properties;
  }
  if (physical_ == VK_NULL_HANDLE) fail("the driver finds no device");
  if (properties_.apiVersion < VK_API_VERSION_1_2) fail("{} lacks Vulkan 1.2", properties_.deviceName);
  const auto families = enumerate_vulkan<VkQueueFamilyProperties>(GetPhysicalDeviceQueueFamilyProperties, physical_);
  constexpr VkQueueFlags kWanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  while (queue_family < families.size() && (families[queue_family].queueFlags & kWanted) != kWanted) ++queue_family;
  if (queue_family == families.size()) fail("{} has no queue for graphics and compute", properties_.deviceName);
  for (const VkExtensionProperties& extension :
       enumerate_vulkan<VkExtensionProperties>(EnumerateDeviceExtensionProperties, physical_, nullptr)) {
    extensions_.insert(extension.extensionName);
  }
  abilities_.properties12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  abilities_.properties13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  if (properties_.apiVersion >= VK_API_VERSION_1_3) abilities_.properties12.pNext = &abilities_.properties13;
  abilities_.properties11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &abilities_.properties12};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &abilities_.properties11};
  GetPhysicalDeviceProperties2(physical_, &all);
}

void* Device::chain_features() {
  void* chain = nullptr;
  const auto link = [&](auto& features, VkStructureType type, bool known) {
    if (!known) return;
    features.sType = type;
    features.pNext = std::exchange(chain, &features);
  };
  link(abilities_.v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, true);
  link(abilities_.v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, true);
  link(abilities_.v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
       properties_.apiVersion >= VK_API_VERSION_1_3);
  link(abilities_.atomic_float, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
       extensions_.contains(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME));
  link(abilities_.atomic_float2, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT,
       extensions_.contains(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME));
  link(abilities_.image_int64, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT,
       extensions_.contains(VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME));
  link(abilities_.clock, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
       extensions_.contains(VK_KHR_SHADER_CLOCK_EXTENSION_NAME));
  link(abilities_.interlock, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT,
       extensions_.contains(VK_EXT_FRAGMENT_SHADER_INTERLOCK_EXTENSION_NAME));
  link(abilities_.workgroup_layout, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
       extensions_.contains(VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME));
  return chain;
}

void Device::create_device() {
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, chain_features()};
  GetPhysicalDeviceFeatures2(physical_, &features);
  // These change the code that a compiler writes, or how memory is found, and most applications leave them off.
  features.features.robustBufferAccess = VK_FALSE;
  abilities_.v13.robustImageAccess = VK_FALSE;
  abilities_.v11.protectedMemory = VK_FALSE;
  abilities_.v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
  abilities_.core = features.features;

  std::vector<const char*> enabled;
  for (const std::string& name : extensions_) {
    const AbilityRow* row = ability_named(name);
    if (row != nullptr && (row->place == 0 || row->place > VK_API_VERSION_MINOR(properties_.apiVersion))) {
      enabled.push_back(name.c_str());
    }
  }
  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queue_family, 1, &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues,
                                .enabledExtensionCount = static_cast<uint32_t>(enabled.size()),
                                .ppEnabledExtensionNames = enabled.data()};
  check_vulkan(CreateDevice(physical_, &info, nullptr, &handle), "making the device");
  GetDeviceQueue(handle, queue_family, 0, &queue);
}

DeviceInfo Device::info() const {
  const VkPhysicalDeviceVulkan12Properties& driver = abilities_.properties12;
  const VkPhysicalDeviceVulkan13Properties& sizes = abilities_.properties13;
  const uint32_t version = properties_.apiVersion;
  // These compile for a GPU that is not there.
  const bool pretends = is_drm_shim_loaded() ||
                        (driver.driverID == VK_DRIVER_ID_MESA_RADV && std::getenv("RADV_FORCE_FAMILY") != nullptr);
  const std::string driver_version = driver.driverInfo[0] != '\0'
                                         ? driver.driverInfo
                                         : fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(properties_.driverVersion),
                                                       VK_API_VERSION_MINOR(properties_.driverVersion),
                                                       VK_API_VERSION_PATCH(properties_.driverVersion));
  return {properties_.deviceName,
          fmt::format("{} {}", driver.driverName, driver_version),
          fmt::format("1.{}.{}", VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version)),
          !pretends,
          addable_features(),
          abilities_.properties11.subgroupSupportedStages,
          sizes.minSubgroupSize == sizes.maxSubgroupSize ? sizes.maxSubgroupSize : 0};
}

Features Device::addable_features() const {
  Features features{spirv_version(1, properties_.apiVersion >= VK_API_VERSION_1_3 ? 6 : 5)};
  for (const Word capability : kAddableCapabilities) {
    Needs needs;
    add_capability_needs(capability, needs);
    if (std::ranges::all_of(needs.features, [&](const auto& name) { return has_feature(name); }) &&
        std::ranges::all_of(needs.subgroup_operations,
                            [&](const auto& name) { return has_subgroup_operation(name); })) {
      features.capabilities.push_back(capability);
    }
  }
  return features;
}

bool Device::has_subgroup_operation(std::string_view name) const {
  return (abilities_.properties11.subgroupSupportedOperations & ability_named(name)->place) != 0;
}

bool Device::has_feature(std::string_view name) const {
  VkBool32 present = VK_FALSE;
  if (const AbilityRow* row = ability_named(name)) {
    std::memcpy(&present, reinterpret_cast<const char*>(&abilities_) + row->place, sizeof present);
  }
  return present != VK_FALSE;
}

void Device::require(const Needs& needs, VkShaderStageFlagBits stage) const {
  const uint32_t minor = VK_API_VERSION_MINOR(properties_.apiVersion);
  if (needs.minor_version > minor) fail("the device lacks Vulkan 1.{}", needs.minor_version);
  for (const Needs::Extension& extension : needs.extensions) {
    const bool core = extension.core_since != 0 && extension.core_since <= minor;
    if (!core && !extensions_.contains(extension.name)) fail("the device lacks {}", extension.name);
  }
  for (const std::string& feature : needs.features) {
    if (!has_feature(feature)) fail("the device lacks {}", feature);
  }
  for (const std::string& operation : needs.subgroup_operations) {
    if (!has_subgroup_operation(operation) || (abilities_.properties11.subgroupSupportedStages & stage) == 0) {
      fail("the device lacks VK_SUBGROUP_FEATURE_{}_BIT in this stage", operation);
    }
  }
}

VkFormatProperties Device::format_properties(VkFormat format) const {
  VkFormatProperties properties{};
  GetPhysicalDeviceFormatProperties(physical_, format, &properties);
  return properties;
}

bool Device::can_make(const VkImageCreateInfo& image) const {
  VkImageFormatProperties most{};
  return GetPhysicalDeviceImageFormatProperties(physical_, image.format, image.imageType, image.tiling, image.usage,
                                                image.flags, &most) == VK_SUCCESS &&
         image.extent.width <= most.maxExtent.width && image.extent.height <= most.maxExtent.height &&
         image.extent.depth <= most.maxExtent.depth && image.arrayLayers <= most.maxArrayLayers &&
         image.mipLevels <= most.maxMipLevels && (most.sampleCounts & image.samples) != 0;
}

uint32_t Device::memory_type(uint32_t allowed, VkMemoryPropertyFlags wanted) const {
  VkPhysicalDeviceMemoryProperties memory;
  GetPhysicalDeviceMemoryProperties(physical_, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
  }
  fail("the device has no suitable memory");
}

}  // namespace morph::run
