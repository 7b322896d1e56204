#include "run/vulkan/descriptors.h"

#include <algorithm>

#include "ir/opcodes.h"
#include "run/inputs/addresses.h"
#include "run/interface/layout.h"
#include "run/vulkan/built_scene.h"
#include "run/vulkan/supplies.h"

namespace morph::run {
namespace {

using ResourceSort = Resource::Sort;

VkDescriptorType descriptor_type(const Resource& resource) {
  switch (resource.sort) {
    case ResourceSort::UniformBuffer:
      return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case ResourceSort::StorageBuffer:
      return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case ResourceSort::Sampler:
      return VK_DESCRIPTOR_TYPE_SAMPLER;
    case ResourceSort::SampledImage:
      return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case ResourceSort::CombinedImageSampler:
      return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case ResourceSort::StorageImage:
      return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case ResourceSort::UniformTexelBuffer:
      return VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    case ResourceSort::StorageTexelBuffer:
      return VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    case ResourceSort::AccelerationStructure:
      return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    default:
      return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
  }
}

VkImageViewType view_type(const Resource& resource) {
  const bool layered = resource.is_layered();
  switch (resource.dim()) {
    case spv::Dim1D:
      return layered ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case spv::Dim3D:
      return VK_IMAGE_VIEW_TYPE_3D;
    case spv::DimCube:
      return layered ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default:
      return layered ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  }
}

// Only where the shader has left one alone: elsewhere, a number may just happen to look like the device's address.
void restore_addresses(Bytes& result, const Bytes& made_up, const Bytes& placed) {
  constexpr uint32_t kSize = sizeof(VkDeviceAddress);
  for (size_t offset = 0; offset + kSize <= result.size(); offset += sizeof(Word)) {
    const uint64_t address = load_bits(made_up, offset, kSize);
    if (target_of(address) && load_bits(result, offset, kSize) == load_bits(placed, offset, kSize)) {
      store_bits(result, offset, kSize, address);
    }
  }
}

// Whether the image, which may be passed to functions, reaches an OpImageTexelPointer.
bool takes_atomics(Inst pointer) {
  return std::ranges::any_of(pointer.module().uses(pointer.id()), [](Use use) {
    const Inst inst = use.inst();
    if (inst.is(spv::OpFunctionCall)) return takes_atomics(inst.def(0).function().parameters().at(use.word() - 1));
    return inst.is(spv::OpImageTexelPointer) ||
           ((is_access_chain(inst) || inst.is(spv::OpCopyObject)) && takes_atomics(inst));
  });
}

}  // namespace

VkFormat image_format_for(const Resource& resource, const Image& image) {
  if (!resource.compared) return static_cast<VkFormat>(vulkan_format(image.format).number);
  if (image.format != spv::ImageFormatR32f) fail("an image for depth comparisons must have the format R32f");
  return VK_FORMAT_D32_SFLOAT;
}

Descriptors::Descriptors(Objects& objects, const Interface& interface, const Inputs& inputs, SharedBinding shared)
    : objects_(objects),
      vk_(objects.vk),
      inputs_(inputs),
      stage_(stage_bit(interface.stage)),
      bindings_(bindings_of(interface, inputs)) {
  if (interface.push_constants) push_constants_ = inputs.push_constants;
  push_constants_.resize((push_constants_.size() + 3) / 4 * 4);
  require_limits();
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(bindings_.empty() ? 0 : bindings_.back().set + 1);
  for (const Resource& resource : bindings_) {
    const VkShaderStageFlags stages = stage_ | (resource.slot() == shared.slot ? shared.stages : 0);
    sets[resource.set].push_back({resource.binding, descriptor_type(resource), resource.count, stages});
  }
  for (const auto& set : sets) {
    set_layouts_.push_back(
        objects_.make(vk_.CreateDescriptorSetLayout, vk_.DestroyDescriptorSetLayout,
                      {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count_of(set), set.data()}));
  }
  const VkPushConstantRange range{stage_, 0, count_of(push_constants_)};
  pipeline_layout_ = objects_.make(vk_.CreatePipelineLayout, vk_.DestroyPipelineLayout,
                                   {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, count_of(set_layouts_),
                                    set_layouts_.data(), push_constants_.empty() ? 0U : 1U, &range});
}

void Descriptors::require_limits() const {
  const VkPhysicalDeviceLimits& limits = vk_.limits();
  const auto count = [&](std::initializer_list<ResourceSort> sorts) {
    uint64_t total = 0;
    for (const Resource& resource : bindings_)
      total += std::ranges::count(sorts, resource.sort) != 0 ? resource.count : 0;
    return total;
  };
  if (!bindings_.empty())
    require_within(bindings_.back().set + 1UL, limits.maxBoundDescriptorSets, "maxBoundDescriptorSets");
  require_within(push_constants_.size(), limits.maxPushConstantsSize, "maxPushConstantsSize");
  require_within(count({ResourceSort::UniformBuffer}), limits.maxPerStageDescriptorUniformBuffers,
                 "maxPerStageDescriptorUniformBuffers");
  require_within(count({ResourceSort::StorageBuffer}), limits.maxPerStageDescriptorStorageBuffers,
                 "maxPerStageDescriptorStorageBuffers");
  require_within(count({ResourceSort::Sampler, ResourceSort::CombinedImageSampler}),
                 limits.maxPerStageDescriptorSamplers, "maxPerStageDescriptorSamplers");
  require_within(
      count({ResourceSort::SampledImage, ResourceSort::CombinedImageSampler, ResourceSort::UniformTexelBuffer}),
      limits.maxPerStageDescriptorSampledImages, "maxPerStageDescriptorSampledImages");
  require_within(count({ResourceSort::StorageImage, ResourceSort::StorageTexelBuffer}),
                 limits.maxPerStageDescriptorStorageImages, "maxPerStageDescriptorStorageImages");
  require_within(count({ResourceSort::InputAttachment}), limits.maxPerStageDescriptorInputAttachments,
                 "maxPerStageDescriptorInputAttachments");
  require_within(count({ResourceSort::AccelerationStructure}),
                 vk_.abilities.structures().scene_limits.maxPerStageDescriptorAccelerationStructures,
                 "maxPerStageDescriptorAccelerationStructures");
}

// Memory can point at other memory, so it is all made before any is filled.
void Descriptors::make_addressed_memory() {
  std::vector<uint64_t> starts(addressed_count(inputs_));
  if (starts.empty()) return;
  std::map<Slot, std::span<uint8_t>> memories;
  for (const auto& [slot, content] : inputs_.buffers) {
    if (slot.set != kAddressedSet) continue;
    const AddressedBuffer buffer = objects_.make_addressed_buffer(content, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    starts.at(slot.binding) = buffer.address;
    memories[slot] = buffer.bytes;
    outputs_.push_back({{Output::Sort::Buffer, slot}, buffer.bytes});
  }
  const Inputs& placed = placed_.emplace(with_addresses(inputs_, starts));
  for (const auto& [slot, bytes] : memories) std::ranges::copy(placed.buffers.at(slot), bytes.begin());
  if (!push_constants_.empty()) std::ranges::copy(placed.push_constants, push_constants_.begin());
}

std::vector<Output> Descriptors::outputs() const {
  std::vector<Output> outputs;
  for (const PendingOutput& pending : outputs_) {
    Output& output = outputs.emplace_back(pending.output);
    output.bytes.assign(pending.bytes.begin(), pending.bytes.end());
    if (placed_ && output.sort == Output::Sort::Buffer) {
      restore_addresses(output.bytes, inputs_.buffers.at(output.slot), placed_->buffers.at(output.slot));
    }
  }
  return outputs;
}

void Descriptors::fill() {
  make_addressed_memory();
  if (bindings_.empty()) return;
  allocate_sets();
  for (const Resource& resource : bindings_) {
    for (uint32_t element = 0; element < resource.count; ++element) write(resource, resource.slot(element));
  }
}

void Descriptors::allocate_sets() {
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(bindings_.size());
  for (const Resource& resource : bindings_) sizes.push_back({descriptor_type(resource), resource.count});
  VkDescriptorPool pool = objects_.make(vk_.CreateDescriptorPool, vk_.DestroyDescriptorPool,
                                        {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0,
                                         count_of(set_layouts_), count_of(sizes), sizes.data()});
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool,
                                         count_of(set_layouts_), set_layouts_.data()};
  sets_.resize(set_layouts_.size());
  check_vulkan(vk_.AllocateDescriptorSets(vk_.handle, &info, sets_.data()), "allocating descriptors");
}

void Descriptors::write(const Resource& resource, Slot slot) {
  VkDescriptorBufferInfo buffer{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
  VkDescriptorImageInfo image{VK_NULL_HANDLE, VK_NULL_HANDLE, VK_IMAGE_LAYOUT_GENERAL};
  VkBufferView texels = VK_NULL_HANDLE;
  if (resource.is_buffer()) {
    buffer.buffer = make_buffer(resource, slot);
  } else if (resource.is_texel_buffer()) {
    texels = make_texel_buffer(resource, slot);
  } else if (resource.has_image()) {
    image.imageView = views_[slot] = make_image(resource, slot);
  }
  if (resource.has_sampler()) image.sampler = make_sampler(resource, slot);
  const bool is_scene = resource.sort == ResourceSort::AccelerationStructure;
  if (is_scene && scene_ == VK_NULL_HANDLE) scene_ = build_scene(objects_);
  const VkWriteDescriptorSetAccelerationStructureKHR scene{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &scene_};
  const VkWriteDescriptorSet update{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                    is_scene ? &scene : nullptr,
                                    sets_[slot.set],
                                    slot.binding,
                                    slot.element,
                                    1,
                                    descriptor_type(resource),
                                    &image,
                                    &buffer,
                                    &texels};
  vk_.UpdateDescriptorSets(vk_.handle, 1, &update, 0, nullptr);
}

VkBuffer Descriptors::make_buffer(const Resource& resource, Slot slot) {
  const Bytes& content = (placed_ ? *placed_ : inputs_).buffers.at(slot);
  if (resource.sort == ResourceSort::UniformBuffer) {
    require_within(content.size(), vk_.limits().maxUniformBufferRange, "maxUniformBufferRange");
    return objects_.make_buffer(content, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT).handle;
  }
  const HostBuffer buffer = objects_.make_buffer(content, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  outputs_.push_back({{Output::Sort::Buffer, slot}, buffer.bytes});
  outputs_.back().output.declared = Layout(resource.type, inputs_.specialisations).number_places();
  return buffer.handle;
}

VkBufferView Descriptors::make_texel_buffer(const Resource& resource, Slot slot) {
  const Image& content = inputs_.images.at(slot);
  const VkFormat format = image_format_for(resource, content);
  const bool storage = resource.is_storage_image();
  const VkFormatFeatureFlags wanted =
      storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  const VkFormatFeatureFlags features = vk_.format_properties(format).bufferFeatures;
  if ((features & wanted) == 0) {
    fail("the device has no such texel buffers of {}", vulkan_format(content.format).name);
  }
  if (takes_atomics(resource.variable) && (features & VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT) == 0) {
    fail("the device has no atomics on texel buffers of {}", vulkan_format(content.format).name);
  }
  require_within(content.width, vk_.limits().maxTexelBufferElements, "maxTexelBufferElements");
  const HostBuffer buffer = objects_.make_buffer(
      content.texels, storage ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT);
  if (storage) outputs_.push_back({{Output::Sort::Image, slot, content.format, content.width}, buffer.bytes});
  return objects_.make(
      vk_.CreateBufferView, vk_.DestroyBufferView,
      {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer.handle, format, 0, VK_WHOLE_SIZE});
}

// Any separate sampler may meet any image.
bool Descriptors::may_be_filtered(const Resource& resource, Slot slot) const {
  if (!resource.has_levels()) return false;
  if (resource.has_sampler() && sampler_at(inputs_, slot).linear) return true;
  return resource.texel_component().is_float() && std::ranges::any_of(inputs_.samplers, [&](const auto& entry) {
           return entry.second.linear && !inputs_.images.contains(entry.first);
         });
}

void Descriptors::require_format(const Resource& resource, Slot slot) const {
  const Image& content = inputs_.images.at(slot);
  const VkFormatFeatureFlags features =
      vk_.format_properties(image_format_for(resource, content)).optimalTilingFeatures;
  const std::string_view name = resource.compared ? "D32_SFLOAT" : vulkan_format(content.format).name;
  // Without this bit a device still filters depth comparisons, but in a way of its own.
  if (may_be_filtered(resource, slot) && (features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) == 0) {
    fail("the device cannot filter {}", name);
  }
  if (takes_atomics(resource.variable) && (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT) == 0) {
    fail("the device has no atomics on images of {}", name);
  }
}

VkImageView Descriptors::make_image(const Resource& resource, Slot slot) {
  const Image& content = inputs_.images.at(slot);
  VkImageUsageFlags usage = resource.is_storage_image() ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
  if (resource.sort == ResourceSort::InputAttachment) {
    if (std::min(content.width, content.height) < inputs_.size)
      fail("an input attachment is smaller than the framebuffer");
    usage = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  }
  require_format(resource, slot);
  const DeviceImage image =
      objects_.make_image(content, image_format_for(resource, content), view_type(resource), usage,
                          resource.is_multisampled() ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT);
  if (resource.is_storage_image()) {
    outputs_.push_back({{Output::Sort::Image, slot, content.format, content.width}, image.staging.bytes});
  }
  return image.view;
}

VkSampler Descriptors::make_sampler(const Resource& resource, Slot slot) {
  const Sampler sampler = sampler_at(inputs_, slot);
  const VkFilter filter = sampler.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerAddressMode edge =
      sampler.repeat ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  return objects_.make(vk_.CreateSampler, vk_.DestroySampler,
                       {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                        .magFilter = filter,
                        .minFilter = filter,
                        .addressModeU = edge,
                        .addressModeV = edge,
                        .addressModeW = edge,
                        .compareEnable = resource.compared ? VK_TRUE : VK_FALSE,
                        .compareOp = VK_COMPARE_OP_LESS,
                        .maxLod = VK_LOD_CLAMP_NONE});
}

void Descriptors::bind(VkCommandBuffer commands, VkPipelineBindPoint point) const {
  if (!sets_.empty()) {
    vk_.CmdBindDescriptorSets(commands, point, pipeline_layout_, 0, count_of(sets_), sets_.data(), 0, nullptr);
  }
  if (!push_constants_.empty()) {
    vk_.CmdPushConstants(commands, pipeline_layout_, stage_, 0, count_of(push_constants_), push_constants_.data());
  }
}

}  // namespace morph::run
