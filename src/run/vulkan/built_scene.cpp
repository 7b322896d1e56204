#include "run/vulkan/built_scene.h"

#include "run/inputs/scene.h"

namespace morph::run {
namespace {

template <typename Item>
VkDeviceOrHostAddressConstKHR build_input(Objects& objects, const std::vector<Item>& items) {
  const std::span bytes(reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(Item));
  return {objects.make_addressed_buffer(bytes, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR)
              .address};
}

VkBuildAccelerationStructureFlagsKHR build_flags([[maybe_unused]] const Device& vk) {
#ifdef VK_KHR_ray_tracing_position_fetch
  if (vk.abilities.has("rayTracingPositionFetch")) return VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_BIT_KHR;
#endif
  return 0;
}

VkAccelerationStructureKHR build_structure(Objects& objects, const VkAccelerationStructureGeometryKHR& geometry,
                                           uint32_t count) {
  const Device& vk = objects.vk;
  const bool is_top = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
  VkAccelerationStructureBuildGeometryInfoKHR build{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = is_top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = is_top ? 0 : build_flags(vk),
      .geometryCount = 1,
      .pGeometries = &geometry};
  VkAccelerationStructureBuildSizesInfoKHR sizes{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  vk.GetAccelerationStructureBuildSizesKHR(vk.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build, &count,
                                           &sizes);
  const AddressedBuffer storage = objects.make_addressed_buffer(Bytes(sizes.accelerationStructureSize),
                                                                VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);
  build.dstAccelerationStructure = objects.make(vk.CreateAccelerationStructureKHR, vk.DestroyAccelerationStructureKHR,
                                                {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, nullptr, 0,
                                                 storage.handle, 0, sizes.accelerationStructureSize, build.type});
  build.scratchData.deviceAddress =
      objects.make_addressed_buffer(Bytes(sizes.buildScratchSize), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).address;
  objects.prepare([&vk, build, geometry, count](VkCommandBuffer commands) mutable {
    build.pGeometries = &geometry;
    const VkAccelerationStructureBuildRangeInfoKHR range{count};
    const VkAccelerationStructureBuildRangeInfoKHR* ranges = &range;
    vk.CmdBuildAccelerationStructuresKHR(commands, 1, &build, &ranges);
  });
  return build.dstAccelerationStructure;
}

VkDeviceAddress build_bottom_level(Objects& objects, uint32_t instance) {
  const SceneInstance& described = kSceneInstances.at(instance);
  const uint32_t corners = described.has_boxes ? 2 : 3;
  std::vector<ScenePoint> points;
  for (const ScenePrimitive& primitive : kScenePrimitives) {
    if (primitive.instance == instance)
      points.insert(points.end(), primitive.corners.begin(), primitive.corners.begin() + corners);
  }
  VkAccelerationStructureGeometryKHR geometry{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR};
  geometry.flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
  if (described.is_opaque) geometry.flags |= VK_GEOMETRY_OPAQUE_BIT_KHR;
  if (described.has_boxes) {
    geometry.geometryType = VK_GEOMETRY_TYPE_AABBS_KHR;
    geometry.geometry.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR, nullptr,
                               build_input(objects, points), sizeof(VkAabbPositionsKHR)};
  } else {
    geometry.geometry.triangles = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                   nullptr,
                                   VK_FORMAT_R32G32B32_SFLOAT,
                                   build_input(objects, points),
                                   sizeof(ScenePoint),
                                   count_of(points) - 1,
                                   VK_INDEX_TYPE_NONE_KHR};
  }
  const VkAccelerationStructureDeviceAddressInfoKHR built{
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr,
      build_structure(objects, geometry, count_of(points) / corners)};
  return objects.vk.GetAccelerationStructureDeviceAddressKHR(objects.vk.handle, &built);
}

}  // namespace

VkAccelerationStructureKHR build_scene(Objects& objects) {
  std::vector<VkAccelerationStructureInstanceKHR> instances(kSceneInstances.size());
  for (uint32_t index = 0; index < instances.size(); ++index) {
    const SceneInstance& described = kSceneInstances.at(index);
    VkAccelerationStructureInstanceKHR& instance = instances[index];
    for (size_t axis = 0; axis < 3; ++axis) {
      instance.transform.matrix[axis][axis] = 1;
      instance.transform.matrix[axis][3] = described.translation[axis];
    }
    instance.instanceCustomIndex = described.custom_index & 0xffffff;
    instance.mask = described.mask & 0xff;
    instance.instanceShaderBindingTableRecordOffset = described.record_offset & 0xffffff;
    instance.accelerationStructureReference = build_bottom_level(objects, index);
  }
  VkAccelerationStructureGeometryKHR geometry{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, nullptr,
                                              VK_GEOMETRY_TYPE_INSTANCES_KHR};
  geometry.geometry.instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR, nullptr,
                                 VK_FALSE, build_input(objects, instances)};
  return build_structure(objects, geometry, count_of(instances));
}

}  // namespace morph::run
