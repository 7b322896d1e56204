// Ray-tracing pipelines, which are compiled and never run.

#include <algorithm>

#include "run/vulkan/pipeline.h"

namespace morph::run {
namespace {

// A group for each stage, except that those for a hit share one. The first holds the ray generation shader.
std::vector<VkRayTracingShaderGroupCreateInfoKHR> shader_groups(
    std::span<const VkPipelineShaderStageCreateInfo> stages) {
  const VkRayTracingShaderGroupCreateInfoKHR blank{VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                                   nullptr,
                                                   VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
                                                   VK_SHADER_UNUSED_KHR,
                                                   VK_SHADER_UNUSED_KHR,
                                                   VK_SHADER_UNUSED_KHR,
                                                   VK_SHADER_UNUSED_KHR};
  std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
  VkRayTracingShaderGroupCreateInfoKHR hit = blank;
  for (uint32_t index = 0; index < stages.size(); ++index) {
    if (stages[index].stage == VK_SHADER_STAGE_INTERSECTION_BIT_KHR) {
      hit.intersectionShader = index;
    } else if (stages[index].stage == VK_SHADER_STAGE_ANY_HIT_BIT_KHR) {
      hit.anyHitShader = index;
    } else if (stages[index].stage == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR) {
      hit.closestHitShader = index;
    } else {
      const bool is_first = stages[index].stage == VK_SHADER_STAGE_RAYGEN_BIT_KHR;
      groups.insert(is_first ? groups.begin() : groups.end(), blank)->generalShader = index;
    }
  }
  hit.type = hit.intersectionShader == VK_SHADER_UNUSED_KHR ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                                                            : VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
  if (groups.size() < stages.size()) groups.push_back(hit);
  return groups;
}

class RayPipeline : public Pipeline {
 public:
  using Pipeline::Pipeline;

  void compile() override {
    const std::vector<VkPipelineShaderStageCreateInfo> stages = make_stages();
    const std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups = shader_groups(stages);
    const VkRayTracingPipelineCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = count_of(stages),
        .pStages = stages.data(),
        .groupCount = count_of(groups),
        .pGroups = groups.data(),
        .maxPipelineRayRecursionDepth = std::min(limits().maxRayRecursionDepth, 2U),
        .layout = descriptors_.pipeline_layout()};
    create_pipeline([&](VkPipelineCache cache, VkPipeline* made) {
      return vk_.CreateRayTracingPipelinesKHR(vk_.handle, VK_NULL_HANDLE, cache, 1, &info, nullptr, made);
    });
  }

 private:
  const VkPhysicalDeviceRayTracingPipelinePropertiesKHR& limits() const {
    return vk_.abilities.structures().ray_limits;
  }

  // A software driver compiles even for a launch of no rays.
  Commands prepare_commands() override {
    Bytes record(std::max(limits().shaderGroupHandleSize, limits().shaderGroupHandleAlignment));
    check_vulkan(vk_.GetRayTracingShaderGroupHandlesKHR(vk_.handle, handle_, 0, 1, record.size(), record.data()),
                 "reading a shader group's handle");
    const AddressedBuffer table = objects_.make_addressed_buffer(record, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);
    const VkStridedDeviceAddressRegionKHR first{table.address, record.size(), record.size()};
    return [this, first](VkCommandBuffer commands) {
      const VkStridedDeviceAddressRegionKHR none{};
      bind(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
      vk_.CmdTraceRaysKHR(commands, &first, &none, &none, &none, 0, 1, 1);
    };
  }
};

}  // namespace

std::unique_ptr<Pipeline> ray_pipeline(Objects& objects, const Harness& harness, const Interface& interface) {
  return std::make_unique<RayPipeline>(objects, harness, interface);
}

}  // namespace morph::run
