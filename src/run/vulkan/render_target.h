#pragma once

#include <map>

#include "run/vulkan/descriptors.h"

namespace morph::run {

// The render pass and framebuffer for a fragment shader. Other stages draw into nothing.
class RenderTarget {
 public:
  // `fragment` may have no entry point.
  RenderTarget(Objects& objects, const Interface& fragment, const Inputs& inputs, const Descriptors& descriptors);

  VkRenderPass render_pass() const { return render_pass_; }
  bool has_depth() const { return has_depth_; }
  const std::vector<VkPipelineColorBlendAttachmentState>& write_masks() const { return write_masks_; }

  // After the descriptors are filled. Adds its attachments to `outputs`.
  VkFramebuffer make_framebuffer(std::vector<PendingOutput>& outputs);

 private:
  void choose_write_masks(const Interface& fragment);
  void make_render_pass();

  Objects& objects_;
  const Device& vk_;
  const Inputs& inputs_;
  const Descriptors& descriptors_;
  bool has_depth_;
  std::map<uint32_t, spv::ImageFormat> colour_formats_;
  std::vector<VkPipelineColorBlendAttachmentState> write_masks_;
  std::vector<Slot> input_attachments_;
  VkRenderPass render_pass_ = VK_NULL_HANDLE;
};

}  // namespace morph::run
