#include "run/vulkan/api.h"

#include <dlfcn.h>

namespace morph::run {

void check_vulkan(VkResult result, std::string_view doing) {
  if (result == VK_SUCCESS) return;
  Status status = result == VK_ERROR_DEVICE_LOST ? Status::DeviceLost : Status::Rejected;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) status = Status::OutOfMemory;
  throw DriverFailure(status, fmt::format("VkResult {} while {}", static_cast<int>(result), doing));
}

void check_made(VkResult result, const void* handle, std::string_view doing) {
  check_vulkan(result, doing);
  if (handle == nullptr) throw DriverFailure(Status::Rejected, fmt::format("a null handle while {}", doing));
}

VkShaderStageFlagBits stage_bit(spv::ExecutionModel stage) {
  // Both number these stages in the same order.
  if (stage <= spv::ExecutionModelGLCompute) return static_cast<VkShaderStageFlagBits>(1U << stage);
  if (stage >= spv::ExecutionModelRayGenerationKHR && stage <= spv::ExecutionModelCallableKHR) {
    constexpr std::array kRayStages = {VK_SHADER_STAGE_RAYGEN_BIT_KHR,  VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
                                       VK_SHADER_STAGE_ANY_HIT_BIT_KHR, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
                                       VK_SHADER_STAGE_MISS_BIT_KHR,    VK_SHADER_STAGE_CALLABLE_BIT_KHR};
    return kRayStages[stage - spv::ExecutionModelRayGenerationKHR];
  }
  if (stage == spv::ExecutionModelTaskEXT) return VK_SHADER_STAGE_TASK_BIT_EXT;
  return stage == spv::ExecutionModelMeshEXT ? VK_SHADER_STAGE_MESH_BIT_EXT : VkShaderStageFlagBits{};
}

void require_within(uint64_t amount, uint64_t limit, std::string_view limit_name) {
  if (amount > limit) fail("it needs {} where the device's {} is {}", amount, limit_name, limit);
}

Instance::Instance() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (loader == nullptr) fail("cannot open the Vulkan loader: {}", dlerror());
  const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "spirv-morph", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  check_vulkan(reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&info, nullptr, &instance),
               "loading the driver");
#define VULKAN_FUNCTION(name) name = reinterpret_cast<PFN_vk##name>(find(instance, "vk" #name));
#include "run/vulkan/functions.def"
#undef VULKAN_FUNCTION
}

}  // namespace morph::run
