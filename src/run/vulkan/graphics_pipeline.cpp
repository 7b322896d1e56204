#include <algorithm>
#include <optional>

#include "run/vulkan/pipeline.h"
#include "run/vulkan/render_target.h"
#include "run/vulkan/supplies.h"

namespace morph::run {
namespace {

// In the order of Harness::Topology.
constexpr std::array kTopologies = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
                                    VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                    VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                    VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
                                    VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY,
                                    VK_PRIMITIVE_TOPOLOGY_PATCH_LIST};

class GraphicsPipeline : public Pipeline {
 public:
  using Pipeline::Pipeline;

  void compile() override {
    if (interface_.stage == spv::ExecutionModelVertex) describe_attributes();
    if (is_fragment() && harness_.topology == Harness::Topology::Points) require_large_point();
    require_within(harness_.patch_size, vk_.limits().maxTessellationPatchSize, "maxTessellationPatchSize");
    const std::vector<VkPipelineShaderStageCreateInfo> stages = make_stages();
    // A companion that is a fragment shader comes last.
    const bool rasterises =
        std::ranges::count(stages, VK_SHADER_STAGE_FRAGMENT_BIT, &VkPipelineShaderStageCreateInfo::stage) != 0;
    const Module reader = rasterises && !is_fragment() ? Module(harness_.companions.back()) : Module();
    target_.emplace(objects_, is_fragment() ? interface_ : reflect(reader), inputs_, descriptors_);
    compile_stages(stages, rasterises);
  }

 private:
  bool is_fragment() const { return interface_.stage == spv::ExecutionModelFragment; }
  bool has_meshes() const { return harness_.pipeline == Harness::Pipeline::Mesh; }

  void require_large_point() const {
    if (inputs_.size > 1 && !vk_.abilities.has("largePoints")) fail("the device lacks largePoints");
    require_within(inputs_.size, static_cast<uint64_t>(vk_.limits().pointSizeRange[1]), "pointSizeRange");
  }

  // Each location has a vertex buffer of its own.
  void describe_attributes() {
    for (const auto& [location, format] : location_formats(interface_.inputs)) {
      attribute_bytes_.push_back(attribute_bytes(interface_, inputs_, location));
      attributes_.push_back({location, count_of(attributes_), static_cast<VkFormat>(vulkan_format(format).number), 0});
      vertex_bindings_.push_back({count_of(vertex_bindings_), sizeof(LocationValue), VK_VERTEX_INPUT_RATE_VERTEX});
    }
    require_within(attributes_.size(), vk_.limits().maxVertexInputBindings, "maxVertexInputBindings");
  }

  void compile_stages(std::span<const VkPipelineShaderStageCreateInfo> stages, bool rasterises) {
    const VkPipelineVertexInputStateCreateInfo vertices{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                        nullptr,
                                                        0,
                                                        count_of(vertex_bindings_),
                                                        vertex_bindings_.data(),
                                                        count_of(attributes_),
                                                        attributes_.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = kTopologies.at(static_cast<size_t>(harness_.topology))};
    const VkPipelineTessellationStateCreateInfo patches{VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                                                        nullptr, 0, harness_.patch_size};
    const auto size = static_cast<float>(inputs_.size);
    const VkViewport viewport{0, 0, size, size, 0, 1};
    // A software driver compiles even for a draw that touches no pixel.
    const VkRect2D scissor{{}, {runs() ? inputs_.size : 0, inputs_.size}};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo rasterisation{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = rasterises ? VK_FALSE : VK_TRUE,
        .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_ALWAYS};
    const VkPipelineColorBlendStateCreateInfo blending{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = count_of(target_->write_masks()),
        .pAttachments = target_->write_masks().data()};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .stageCount = count_of(stages),
                                            .pStages = stages.data(),
                                            .pVertexInputState = has_meshes() ? nullptr : &vertices,
                                            .pInputAssemblyState = has_meshes() ? nullptr : &assembly,
                                            .pTessellationState = harness_.patch_size != 0 ? &patches : nullptr,
                                            .pViewportState = &viewports,
                                            .pRasterizationState = &rasterisation,
                                            .pMultisampleState = &samples,
                                            .pDepthStencilState = target_->has_depth() ? &depth : nullptr,
                                            .pColorBlendState = &blending,
                                            .layout = descriptors_.pipeline_layout(),
                                            .renderPass = target_->render_pass()};
    create_pipeline([&](VkPipelineCache cache, VkPipeline* made) {
      return vk_.CreateGraphicsPipelines(vk_.handle, cache, 1, &info, nullptr, made);
    });
  }

  Commands prepare_commands() override {
    const VkRenderPassBeginInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     nullptr,
                                     target_->render_pass(),
                                     target_->make_framebuffer(attachments_),
                                     {{}, {inputs_.size, inputs_.size}}};
    std::vector<VkBuffer> buffers;
    buffers.reserve(attribute_bytes_.size());
    for (const Bytes& bytes : attribute_bytes_) {
      buffers.push_back(objects_.make_buffer(bytes, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle);
    }
    return [this, pass, buffers](VkCommandBuffer commands) {
      vk_.CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
      bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
      const std::vector<VkDeviceSize> offsets(buffers.size());
      if (!buffers.empty()) vk_.CmdBindVertexBuffers(commands, 0, count_of(buffers), buffers.data(), offsets.data());
      if (has_meshes()) {
        vk_.CmdDrawMeshTasksEXT(commands, harness_.groups[0], harness_.groups[1], harness_.groups[2]);
      } else {
        vk_.CmdDraw(commands, harness_.vertex_count, harness_.instance_count, 0, 0);
      }
      vk_.CmdEndRenderPass(commands);
    };
  }

  std::vector<VkVertexInputAttributeDescription> attributes_;
  std::vector<VkVertexInputBindingDescription> vertex_bindings_;
  std::vector<Bytes> attribute_bytes_;
  std::optional<RenderTarget> target_;
};

}  // namespace

std::unique_ptr<Pipeline> graphics_pipeline(Objects& objects, const Harness& harness, const Interface& interface) {
  return std::make_unique<GraphicsPipeline>(objects, harness, interface);
}

}  // namespace morph::run
