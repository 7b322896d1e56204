// A Vulkan driver that passes for a GPU, hands its work to a real driver, and has one fault or lack.
//
// MOCK_LIBRARY  the real driver
// MOCK_FAULT    one of the names below
// MOCK_SWITCH   if set, the fault shows only while this file exists
// MOCK_LOSS     a file whose presence means that the device is lost
// MOCK_WORDS    if set, it shows only after a shader of more words than this has been loaded

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <string>

namespace {

std::map<std::string, PFN_vkVoidFunction> real_functions;
size_t most_words = 0;

#define REAL(name) reinterpret_cast<PFN_vk##name>(real_functions.at("vk" #name))

bool has_fault(const char* name) {
  const char* fault = std::getenv("MOCK_FAULT");
  const char* file = std::getenv("MOCK_SWITCH");
  const char* words = std::getenv("MOCK_WORDS");
  return fault != nullptr && std::strcmp(fault, name) == 0 && (file == nullptr || access(file, F_OK) == 0) &&
         (words == nullptr || most_words > std::stoul(words));
}

template <typename Function>
Function real_entry(const char* name) {
  return reinterpret_cast<Function>(dlsym(dlopen(std::getenv("MOCK_LIBRARY"), RTLD_NOW), name));
}

template <typename Structure>
Structure* in_chain(void* head, VkStructureType type) {
  auto* link = static_cast<VkBaseOutStructure*>(head);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<Structure*>(link);
}

void GetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  REAL(GetPhysicalDeviceProperties)(device, properties);
  std::strcpy(properties->deviceName, "Mock GPU 4090");
  if (!has_fault("software-stalls")) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  if (has_fault("least")) properties->limits.maxTexelOffset = properties->limits.maxTexelGatherOffset = 7;
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  REAL(GetPhysicalDeviceProperties2)(device, properties);
  GetPhysicalDeviceProperties(device, &properties->properties);
  auto* v11 =
      in_chain<VkPhysicalDeviceVulkan11Properties>(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  auto* v12 =
      in_chain<VkPhysicalDeviceVulkan12Properties>(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  if (v11 == nullptr || v12 == nullptr || !has_fault("least")) return;
  v11->subgroupSupportedStages |= VK_SHADER_STAGE_VERTEX_BIT;
  v11->subgroupQuadOperationsInAllStages = VK_FALSE;
  v12->shaderRoundingModeRTEFloat32 = v12->shaderRoundingModeRTEFloat64 = VK_TRUE;
  v12->roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  REAL(GetPhysicalDeviceFeatures2)(device, features);
  if (!has_fault("least")) return;
  if (auto* v12 =
          in_chain<VkPhysicalDeviceVulkan12Features>(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
    v12->scalarBlockLayout = v12->shaderSharedInt64Atomics = VK_FALSE;
  }
  if (auto* atomics = in_chain<VkPhysicalDeviceShaderAtomicFloatFeaturesEXT>(
          features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT)) {
    atomics->shaderSharedFloat32AtomicAdd = VK_FALSE;
  }
}

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice device, VkFormat format, VkFormatProperties* properties) {
  REAL(GetPhysicalDeviceFormatProperties)(device, format, properties);
  if (!has_fault("least")) return;
  properties->optimalTilingFeatures &=
      ~VkFlags{VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT};
  properties->bufferFeatures &= ~VkFlags{VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT};
}

// Each failure uses up the switch.
VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* device) {
  if (!has_fault("no-start")) return REAL(CreateDevice)(physical, info, allocator, device);
  if (const char* file = std::getenv("MOCK_SWITCH")) unlink(file);
  return VK_ERROR_INITIALIZATION_FAILED;
}

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  most_words = std::max(most_words, info->codeSize / sizeof(uint32_t));
  if (has_fault("aborts")) std::abort();
  return REAL(CreateShaderModule)(device, info, allocator, module);
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                VkPipeline* pipelines) {
  *pipelines = VK_NULL_HANDLE;
  if (has_fault("compile-required")) return VK_PIPELINE_COMPILE_REQUIRED;
  if (has_fault("catches-panic")) {
    std::fputs("thread 'a' panicked at src/from_nir.rs:7:9:\nUnsupported ALU instruction\n", stderr);
    return VK_ERROR_UNKNOWN;
  }
  if (has_fault("null-pipeline")) return VK_SUCCESS;
  return REAL(CreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  if (has_fault("drops-work") || has_fault("stalls") || has_fault("software-stalls")) return VK_SUCCESS;
  return REAL(QueueSubmit)(queue, count, work, fence);
}

VkResult QueueWaitIdle(VkQueue queue) {
  while (has_fault("stalls") || has_fault("software-stalls")) pause();
  const VkResult result = REAL(QueueWaitIdle)(queue);
  // The loss outlasts the process.
  if (has_fault("stays-lost")) std::ofstream(std::getenv("MOCK_LOSS")).flush();
  const bool was_lost = std::getenv("MOCK_LOSS") != nullptr && access(std::getenv("MOCK_LOSS"), F_OK) == 0;
  return has_fault("lost") || was_lost ? VK_ERROR_DEVICE_LOST : result;
}

void DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  if (has_fault("lost")) std::abort();
  REAL(DestroyPipeline)(device, pipeline, allocator);
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name);

PFN_vkVoidFunction replaced(const char* name, PFN_vkVoidFunction real) {
#define MOCK(function) \
  { "vk" #function, reinterpret_cast<PFN_vkVoidFunction>(function) }
  static const std::map<std::string, PFN_vkVoidFunction> mocks = {MOCK(GetPhysicalDeviceProperties),
                                                                  MOCK(GetPhysicalDeviceProperties2),
                                                                  MOCK(GetPhysicalDeviceFeatures2),
                                                                  MOCK(GetPhysicalDeviceFormatProperties),
                                                                  MOCK(CreateDevice),
                                                                  MOCK(CreateShaderModule),
                                                                  MOCK(CreateComputePipelines),
                                                                  MOCK(QueueSubmit),
                                                                  MOCK(QueueWaitIdle),
                                                                  MOCK(DestroyPipeline),
                                                                  MOCK(GetDeviceProcAddr)};
  if (real == nullptr || !mocks.contains(name)) return real;
  real_functions[name] = real;
  return mocks.at(name);
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  return replaced(name, REAL(GetDeviceProcAddr)(device, name));
}

}  // namespace

extern "C" {

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  return real_entry<VkResult (*)(uint32_t*)>("vk_icdNegotiateLoaderICDInterfaceVersion")(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  static const auto real = real_entry<PFN_vkGetInstanceProcAddr>("vk_icdGetInstanceProcAddr");
  return std::strncmp(name, "vk_icd", 6) == 0 ? nullptr : replaced(name, real(instance, name));
}
}
