#include "run/vulkan/render_target.h"

#include <algorithm>

#include "ir/annotations.h"
#include "run/stages/stage.h"
#include "run/vulkan/supplies.h"

namespace morph::run {
namespace {

// Early tests write the triangle's own depth.
bool replaces_depth(Inst entry_point) {
  return execution_mode(entry_point, spv::ExecutionModeDepthReplacing) &&
         !execution_mode(entry_point, spv::ExecutionModeEarlyFragmentTests);
}

}  // namespace

RenderTarget::RenderTarget(Objects& objects, const Interface& fragment, const Inputs& inputs,
                           const Descriptors& descriptors)
    : objects_(objects),
      vk_(objects.vk),
      inputs_(inputs),
      descriptors_(descriptors),
      has_depth_(fragment.entry_point && replaces_depth(fragment.entry_point)),
      colour_formats_(location_formats(fragment.outputs)) {
  choose_write_masks(fragment);
  make_render_pass();
}

// Components that the shader does not declare stay zero.
void RenderTarget::choose_write_masks(const Interface& fragment) {
  write_masks_.resize(locations_needed(fragment.outputs));
  for (const Varying& output : fragment.outputs) {
    write_masks_[output.location].colorWriteMask |= ((1U << output.type.lanes()) - 1) << output.component;
  }
  const bool differ = std::ranges::any_of(
      write_masks_, [&](const auto& state) { return state.colorWriteMask != write_masks_[0].colorWriteMask; });
  if (differ && !vk_.abilities.has("independentBlend")) fail("the device lacks independentBlend");
}

// The attachments are the colour outputs, the depth, then the input attachments.
void RenderTarget::make_render_pass() {
  std::vector<VkAttachmentDescription> attachments;
  const auto attach = [&](std::vector<VkAttachmentReference>& references, uint32_t index, VkFormat format) {
    references.resize(std::max(count_of(references), index + 1), {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL});
    references[index].attachment = count_of(attachments);
    attachments.push_back({0, format, VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_LOAD, VK_ATTACHMENT_STORE_OP_STORE,
                           VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_DONT_CARE, VK_IMAGE_LAYOUT_GENERAL,
                           VK_IMAGE_LAYOUT_GENERAL});
  };
  std::vector<VkAttachmentReference> colours;
  std::vector<VkAttachmentReference> subpass_inputs;
  for (const auto& [location, format] : colour_formats_) {
    attach(colours, location, static_cast<VkFormat>(vulkan_format(format).number));
  }
  std::vector<VkAttachmentReference> depth;
  if (has_depth_) attach(depth, 0, VK_FORMAT_D32_SFLOAT);
  for (const Resource& resource : descriptors_.bindings()) {
    if (resource.sort != Resource::Sort::InputAttachment) continue;
    if (resource.is_multisampled()) fail("cannot supply a multisampled input attachment");
    const Word first =
        decoration(resource.variable.module(), resource.variable.id(), spv::DecorationInputAttachmentIndex).value_or(0);
    require_within(uint64_t{first} + resource.count, vk_.limits().maxPerStageDescriptorInputAttachments,
                   "maxPerStageDescriptorInputAttachments");
    for (uint32_t element = 0; element < resource.count; ++element) {
      attach(subpass_inputs, first + element, image_format_for(resource, inputs_.images.at(resource.slot(element))));
      input_attachments_.push_back(resource.slot(element));
    }
  }
  const VkSubpassDescription subpass{0,
                                     VK_PIPELINE_BIND_POINT_GRAPHICS,
                                     count_of(subpass_inputs),
                                     subpass_inputs.data(),
                                     count_of(colours),
                                     colours.data(),
                                     nullptr,
                                     has_depth_ ? depth.data() : nullptr};
  render_pass_ = objects_.make(
      vk_.CreateRenderPass, vk_.DestroyRenderPass,
      {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, count_of(attachments), attachments.data(), 1, &subpass});
}

VkFramebuffer RenderTarget::make_framebuffer(std::vector<PendingOutput>& outputs) {
  const uint32_t size = inputs_.size;
  std::vector<VkImageView> views;
  for (const auto& [location, format] : colour_formats_) {
    const DeviceImage image = objects_.make_image({format, size, size, 1, Bytes(sizeof(LocationValue) * size * size)},
                                                  static_cast<VkFormat>(vulkan_format(format).number),
                                                  VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    outputs.push_back({{Output::Sort::Colour, {0, location}, format, size}, image.staging.bytes});
    views.push_back(image.view);
  }
  if (has_depth_) {
    const DeviceImage image =
        objects_.make_image({spv::ImageFormatR32f, size, size, 1, Bytes(sizeof(float) * size * size)},
                            VK_FORMAT_D32_SFLOAT, VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    outputs.push_back(
        {{Output::Sort::BuiltIn, {0, spv::BuiltInFragDepth}, spv::ImageFormatRgba32f, size}, image.staging.bytes});
    views.push_back(image.view);
  }
  for (const Slot slot : input_attachments_) views.push_back(descriptors_.view_at(slot));
  return objects_.make(vk_.CreateFramebuffer, vk_.DestroyFramebuffer,
                       {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, render_pass_, count_of(views),
                        views.data(), size, size, 1});
}

}  // namespace morph::run
