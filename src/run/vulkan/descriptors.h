#pragma once

#include <optional>
#include <vector>

#include "run/interface/interface.h"
#include "run/vulkan/objects.h"

namespace morph::run {

// An output, and the memory that will hold its bytes.
struct PendingOutput {
  Output output;
  std::span<const uint8_t> bytes;
};

VkFormat image_format_for(const Resource& resource, const Image& image);

// A binding of the shader that other stages use too.
struct SharedBinding {
  Slot slot;
  VkShaderStageFlags stages = 0;
};

// The descriptor sets, push constants and addressed memory of one shader.
class Descriptors {
 public:
  // Makes only the layouts, which is enough to compile.
  Descriptors(Objects& objects, const Interface& interface, const Inputs& inputs, SharedBinding shared);

  // Makes the buffers, images and samplers.
  void fill();
  void bind(VkCommandBuffer commands, VkPipelineBindPoint point) const;

  VkPipelineLayout pipeline_layout() const { return pipeline_layout_; }
  const std::vector<Resource>& bindings() const { return bindings_; }
  VkImageView view_at(Slot slot) const { return views_.at(slot); }
  // After the run.
  std::vector<Output> outputs() const;

 private:
  void require_limits() const;
  bool may_be_filtered(const Resource& resource, Slot slot) const;
  void require_format(const Resource& resource, Slot slot) const;
  void make_addressed_memory();
  void allocate_sets();
  void write(const Resource& resource, Slot slot);
  VkBuffer make_buffer(const Resource& resource, Slot slot);
  VkBufferView make_texel_buffer(const Resource& resource, Slot slot);
  VkImageView make_image(const Resource& resource, Slot slot);
  VkSampler make_sampler(const Resource& resource, Slot slot);

  Objects& objects_;
  const Device& vk_;
  const Inputs& inputs_;
  // With the device's addresses in place of the made-up ones, if there are any.
  std::optional<Inputs> placed_;
  VkShaderStageFlagBits stage_;
  std::vector<Resource> bindings_;
  Bytes push_constants_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  VkPipelineLayout pipeline_layout_ = VK_NULL_HANDLE;
  std::vector<VkDescriptorSet> sets_;
  std::map<Slot, VkImageView> views_;
  VkAccelerationStructureKHR scene_ = VK_NULL_HANDLE;
  std::vector<PendingOutput> outputs_;
};

}  // namespace morph::run
