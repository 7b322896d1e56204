#include "run/vulkan/objects.h"

#include <algorithm>

#include "run/inputs/addresses.h"

namespace morph::run {
namespace {

constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

VkImageCreateInfo image_description(const Image& content, VkFormat format, VkImageViewType shape) {
  const bool solid = shape == VK_IMAGE_VIEW_TYPE_3D;
  VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                         .imageType = solid ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                         .format = format,
                         .extent = {content.width, content.height, solid ? content.depth : 1},
                         .mipLevels = content.levels,
                         .arrayLayers = solid ? 1 : content.depth};
  if (shape == VK_IMAGE_VIEW_TYPE_1D || shape == VK_IMAGE_VIEW_TYPE_1D_ARRAY) info.imageType = VK_IMAGE_TYPE_1D;
  if (shape == VK_IMAGE_VIEW_TYPE_CUBE || shape == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY) {
    info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
  }
  return info;
}

}  // namespace

Objects::~Objects() {
  for (; !destroyers_.empty(); destroyers_.pop_back()) destroyers_.back()();
}

VkDeviceMemory Objects::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties,
                                 bool has_address) {
  const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                            VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return make(vk.AllocateMemory, vk.FreeMemory,
              {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, has_address ? &addressed : nullptr, needs.size,
               vk.memory_type(needs.memoryTypeBits, properties)},
              "allocating memory");
}

HostBuffer Objects::make_buffer(std::span<const uint8_t> content, VkBufferUsageFlags usage) {
  VkBuffer buffer = make(
      vk.CreateBuffer, vk.DestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = std::max<size_t>(content.size(), 1), .usage = usage});
  VkMemoryRequirements needs;
  vk.GetBufferMemoryRequirements(vk.handle, buffer, &needs);
  VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                   (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0);
  check_vulkan(vk.BindBufferMemory(vk.handle, buffer, memory, 0), "binding memory");
  void* mapped = nullptr;
  check_vulkan(vk.MapMemory(vk.handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "mapping memory");
  const std::span<uint8_t> bytes(static_cast<uint8_t*>(mapped), content.size());
  std::ranges::copy(content, bytes.begin());
  return {buffer, bytes};
}

AddressedBuffer Objects::make_addressed_buffer(std::span<const uint8_t> content, VkBufferUsageFlags usage) {
  if (!vk.abilities.has("bufferDeviceAddress")) fail("the device lacks bufferDeviceAddress");
  const HostBuffer whole =
      make_buffer(Bytes(content.size() + kAddressAlignment), usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, whole.handle};
  const VkDeviceAddress start = vk.GetBufferDeviceAddress(vk.handle, &info);
  const VkDeviceSize offset = -start % kAddressAlignment;
  const std::span<uint8_t> bytes = whole.bytes.subspan(offset, content.size());
  std::ranges::copy(content, bytes.begin());
  return {{whole.handle, bytes}, start + offset};
}

DeviceImage Objects::make_image(const Image& content, VkFormat format, VkImageViewType shape, VkImageUsageFlags usage,
                                VkSampleCountFlagBits samples) {
  VkImageCreateInfo info = image_description(content, format, shape);
  info.samples = samples;
  info.usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  if (!vk.can_make(info)) {
    fail("the device cannot make a {} by {} by {} image of VkFormat {} for this use", content.width, content.height,
         content.depth, static_cast<int>(format));
  }
  DeviceImage image{make(vk.CreateImage, vk.DestroyImage, info)};
  VkMemoryRequirements needs;
  vk.GetImageMemoryRequirements(vk.handle, image.handle, &needs);
  check_vulkan(vk.BindImageMemory(vk.handle, image.handle, allocate(needs, 0), 0), "binding memory");
  const VkImageAspectFlags aspect =
      format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  const VkImageSubresourceRange range{aspect, 0, content.levels, 0, info.arrayLayers};
  image.view = make(vk.CreateImageView, vk.DestroyImageView,
                    {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image.handle, shape, format, {}, range});
  image.staging = make_buffer(content.texels, VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  for (uint32_t level = 0; level < content.levels; ++level) {
    const std::array<uint32_t, 3> size = content.extent(level);
    image.levels.push_back({.bufferOffset = content.texels_before(level) * texel_format(content.format).bytes(),
                            .imageSubresource = {aspect, level, 0, info.arrayLayers},
                            .imageExtent = {size[0], size[1], shape == VK_IMAGE_VIEW_TYPE_3D ? size[2] : 1}});
  }
  first_transitions_.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, 0, kAnyAccess,
                                VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL, VK_QUEUE_FAMILY_IGNORED,
                                VK_QUEUE_FAMILY_IGNORED, image.handle, range});
  if (samples == VK_SAMPLE_COUNT_1_BIT) filled_images_.push_back(image);
  return image;
}

void Objects::wait_for_writes(VkCommandBuffer commands, std::span<const VkImageMemoryBarrier> transitions) const {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                kAnyAccess | VK_ACCESS_HOST_READ_BIT};
  vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr,
                        count_of(transitions), transitions.data());
}

VkCommandBuffer Objects::begin_commands() {
  VkCommandPool pool = make(vk.CreateCommandPool, vk.DestroyCommandPool,
                            {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, vk.queue_family});
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check_vulkan(vk.AllocateCommandBuffers(vk.handle, &one, &commands), "recording commands");
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check_vulkan(vk.BeginCommandBuffer(commands, &begin), "recording commands");
  return commands;
}

void Objects::submit(const std::function<void(VkCommandBuffer)>& record) {
  VkCommandBuffer commands = begin_commands();
  wait_for_writes(commands, first_transitions_);
  for (const DeviceImage& image : filled_images_) {
    vk.CmdCopyBufferToImage(commands, image.staging.handle, image.handle, VK_IMAGE_LAYOUT_GENERAL,
                            count_of(image.levels), image.levels.data());
  }
  wait_for_writes(commands);
  for (const auto& preparation : preparations_) {
    preparation(commands);
    wait_for_writes(commands);
  }
  record(commands);
  wait_for_writes(commands);
  for (const DeviceImage& image : filled_images_) {
    vk.CmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, image.staging.handle,
                            count_of(image.levels), image.levels.data());
  }
  run_to_end(commands);
}

// Waiting for a lost device may succeed, so the last command leaves a mark.
void Objects::run_to_end(VkCommandBuffer commands) {
  const HostBuffer mark = make_buffer(Bytes(sizeof(Word)), VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  wait_for_writes(commands);
  vk.CmdFillBuffer(commands, mark.handle, 0, VK_WHOLE_SIZE, ~Word{0});
  wait_for_writes(commands);
  check_vulkan(vk.EndCommandBuffer(commands), "recording commands");
  const VkSubmitInfo work{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  on_submit_();
  check_vulkan(vk.QueueSubmit(vk.queue, 1, &work, VK_NULL_HANDLE), "running the shader");
  // The runner keeps the time.
  check_vulkan(vk.QueueWaitIdle(vk.queue), "running the shader");
  if (mark.bytes[0] == 0) throw DriverFailure(Status::DeviceLost, "it dropped its work, and reported success");
}

}  // namespace morph::run
