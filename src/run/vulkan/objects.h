#pragma once

#include <functional>
#include <span>
#include <vector>

#include "run/vulkan/device.h"

namespace morph::run {

struct HostBuffer {
  VkBuffer handle = VK_NULL_HANDLE;
  std::span<uint8_t> bytes;
};

struct AddressedBuffer : HostBuffer {
  // Of `bytes`, which may lie some way into the buffer.
  VkDeviceAddress address = 0;
};

struct DeviceImage {
  VkImage handle = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
  // The texels on their way in and out.
  HostBuffer staging;
  std::vector<VkBufferImageCopy> levels;
};

// Owns the Vulkan objects of one job.
class Objects {
 public:
  // `on_submit` is called just before the device is given its work.
  Objects(const Device& device, std::function<void()> on_submit) : vk(device), on_submit_(std::move(on_submit)) {}
  ~Objects();
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;

  template <typename Info, typename Handle>
  using Create = VkResult (*)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*);
  template <typename Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <typename Handle>
  Handle own(Handle handle, Destroy<Handle> destroy) {
    destroyers_.emplace_back([this, handle, destroy] { destroy(vk.handle, handle, nullptr); });
    return handle;
  }
  template <typename Info, typename Handle>
  Handle make(Create<Info, Handle> create, Destroy<Handle> destroy, const std::type_identity_t<Info>& info,
              std::string_view doing = "making an object") {
    Handle handle = VK_NULL_HANDLE;
    const VkResult result = create(vk.handle, &info, nullptr, &handle);
    check_made(result, handle, doing);
    return own(handle, destroy);
  }

  HostBuffer make_buffer(std::span<const uint8_t> content, VkBufferUsageFlags usage);
  // Its address is a multiple of kAddressAlignment, which suits every use.
  AddressedBuffer make_addressed_buffer(std::span<const uint8_t> content, VkBufferUsageFlags usage);
  // Throws Error if the device cannot make it.
  DeviceImage make_image(const Image& content, VkFormat format, VkImageViewType shape, VkImageUsageFlags usage,
                         VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT);

  // For work that must be over before anything recorded later starts.
  void prepare(std::function<void(VkCommandBuffer)> record) { preparations_.push_back(std::move(record)); }
  // Runs what `record` records, after every image has its content and before that is copied back. Images stay in the
  // general layout.
  void submit(const std::function<void(VkCommandBuffer)>& record);

  // A driver that has failed may crash or hang while it tidies up, which would hide how it failed.
  void abandon() { destroyers_.clear(); }

  const Device& vk;

 private:
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties,
                          bool has_address = false);
  VkCommandBuffer begin_commands();
  void run_to_end(VkCommandBuffer commands);
  void wait_for_writes(VkCommandBuffer commands, std::span<const VkImageMemoryBarrier> transitions = {}) const;

  std::function<void()> on_submit_;
  std::vector<std::function<void()>> destroyers_;
  std::vector<std::function<void(VkCommandBuffer)>> preparations_;
  std::vector<VkImageMemoryBarrier> first_transitions_;
  std::vector<DeviceImage> filled_images_;
};

}  // namespace morph::run
