#include "run/vulkan/job.h"

#include <algorithm>
#include <functional>
#include <map>

#include "ir/annotations.h"
#include "run/interface/specialisation.h"
#include "run/stages/stage.h"
#include "run/vulkan/descriptors.h"
#include "run/vulkan/stages.h"
#include "run/vulkan/supplies.h"
#include "run/vulkan/support.h"

namespace morph::run {
namespace {

uint64_t locations_needed(const std::vector<Varying>& varyings) {
  const auto formats = location_formats(varyings);
  return formats.empty() ? 0 : formats.rbegin()->first + 1UL;
}

Bytes as_first_components(std::span<const uint8_t> words) {
  Bytes spread(words.size() * 4);
  for (size_t byte = 0; byte < words.size(); ++byte) spread[byte / 4 * sizeof(LocationValue) + byte % 4] = words[byte];
  return spread;
}

// Early tests write the triangle's own depth.
bool replaces_depth(const Interface& interface) {
  const auto has_mode = [&](spv::ExecutionMode which) {
    return std::ranges::any_of(interface.entry_point.module().section(Section::ExecutionModes),
                               [&](Inst mode) { return mode[0] == interface.entry_point[1] && mode[1] == which; });
  };
  return has_mode(spv::ExecutionModeDepthReplacing) && !has_mode(spv::ExecutionModeEarlyFragmentTests);
}

// One pipeline with everything that it reads and writes.
class Job {
 public:
  Job(Objects& objects, const Module& module, const Interface& interface, const Inputs& inputs, DriverTask task)
      : vk_(objects.vk),
        module_(module),
        interface_(interface),
        inputs_(inputs),
        runs_(task == DriverTask::Run),
        objects_(objects),
        descriptors_(objects_, interface, inputs, stage_bit(interface.stage)) {}

  Outcome run() {
    const bool compute = interface_.stage == spv::ExecutionModelGLCompute;
    if (compute) {
      make_compute_pipeline();
    } else {
      make_graphics_pipeline();
    }
    if (!runs_ && !vk_.info().is_software) return {Status::Compiled};
    descriptors_.fill();
    objects_.submit(compute ? dispatch_commands() : draw_commands());
    if (!runs_) return {Status::Compiled};
    Outcome outcome;
    std::ranges::copy(descriptors_.outputs(), std::back_inserter(outputs_));
    for (auto& [output, bytes] : outputs_) {
      output.bytes =
          output.sort == Output::Sort::BuiltIn ? as_first_components(bytes) : Bytes(bytes.begin(), bytes.end());
      output.is_per_pixel = !output.is_bound();
      outcome.outputs.push_back(std::move(output));
    }
    std::ranges::sort(outcome.outputs, {}, [](const Output& output) { return std::pair(output.sort, output.slot); });
    return outcome;
  }

 private:
  using Commands = std::function<void(VkCommandBuffer)>;

  VkPipelineShaderStageCreateInfo make_stage(const Words& words, VkShaderStageFlagBits stage, const char* name) {
    VkShaderModule shader = objects_.make(
        vk_.CreateShaderModule, vk_.DestroyShaderModule,
        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size() * sizeof(Word), words.data()},
        "loading the module");
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, shader, name};
  }

  VkPipelineShaderStageCreateInfo make_tested_stage() {
    for (const auto& [id, constant] : specialisable_constants(module_)) {
      if (!inputs_.specialisations.contains(id)) continue;
      const size_t size = constant.type().is_bool() ? sizeof(VkBool32) : constant.type().width() / 8;
      constant_entries_.push_back({id, count_of(constant_values_) * 8, size});
      constant_values_.push_back(specialised_value(constant, inputs_.specialisations));
    }
    constants_ = {count_of(constant_entries_), constant_entries_.data(), constant_values_.size() * 8,
                  constant_values_.data()};
    VkPipelineShaderStageCreateInfo stage =
        make_stage(module_.words(), stage_bit(interface_.stage), entry_name_.c_str());
    // SPIR-V 1.6 has them without asking.
    if (has_cooperative_matrices(module_) && module_.version() < spirv_version(1, 6)) {
      if (!vk_.abilities.has("computeFullSubgroups")) fail("the device lacks computeFullSubgroups");
      stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    if (!constant_entries_.empty()) stage.pSpecializationInfo = &constants_;
    return stage;
  }

  // With a cache of its own, so that the driver cannot answer from an earlier job.
  template <typename Create, typename Info>
  void compile(Create create, const Info& info) {
    VkPipelineCache cache = objects_.make(vk_.CreatePipelineCache, vk_.DestroyPipelineCache,
                                          {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
    const VkResult result = create(vk_.handle, cache, 1, &info, nullptr, &pipeline_);
    check_made(result, pipeline_, "compiling the pipeline");
    objects_.own(pipeline_, vk_.DestroyPipeline);
  }

  void make_compute_pipeline() {
    compile(vk_.CreateComputePipelines,
            VkComputePipelineCreateInfo{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, make_tested_stage(),
                                        descriptors_.pipeline_layout()});
  }

  // A software driver compiles even for a dispatch of no groups.
  Commands dispatch_commands() {
    return [this](VkCommandBuffer commands) {
      vk_.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
      descriptors_.bind(commands);
      vk_.CmdDispatch(commands, runs_ ? inputs_.groups[0] : 0, inputs_.groups[1], inputs_.groups[2]);
    };
  }

  bool is_fragment() const { return interface_.stage == spv::ExecutionModelFragment; }

  // The attachments are the colour outputs, the depth, then the input attachments.
  void make_render_pass() {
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
      const Word first = decoration(module_, resource.variable.id(), spv::DecorationInputAttachmentIndex).value_or(0);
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
    render_pass_ = objects_.make(vk_.CreateRenderPass, vk_.DestroyRenderPass,
                                 {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, count_of(attachments),
                                  attachments.data(), 1, &subpass});
  }

  // Each location has a vertex buffer of its own.
  void describe_attributes() {
    require_within(locations_needed(interface_.inputs), vk_.limits().maxVertexInputAttributes,
                   "maxVertexInputAttributes");
    require_within(locations_needed(interface_.outputs) * 4, vk_.limits().maxVertexOutputComponents,
                   "maxVertexOutputComponents");
    for (const auto& [location, format] : location_formats(interface_.inputs)) {
      attribute_bytes_.push_back(attribute_bytes(interface_, inputs_, location));
      attributes_.push_back({location, count_of(attributes_), static_cast<VkFormat>(vulkan_format(format).number), 0});
      vertex_bindings_.push_back({count_of(vertex_bindings_), sizeof(LocationValue), VK_VERTEX_INPUT_RATE_VERTEX});
    }
    require_within(attributes_.size(), vk_.limits().maxVertexInputBindings, "maxVertexInputBindings");
  }

  std::vector<VkPipelineShaderStageCreateInfo> make_graphics_stages() {
    if (!is_fragment()) {
      describe_attributes();
      return {make_tested_stage()};
    }
    require_within(locations_needed(interface_.inputs) * 4, vk_.limits().maxFragmentInputComponents,
                   "maxFragmentInputComponents");
    require_within(locations_needed(interface_.outputs), vk_.limits().maxColorAttachments, "maxColorAttachments");
    colour_formats_ = location_formats(interface_.outputs);
    return {make_stage(covering_vertex_shader(interface_, inputs_), VK_SHADER_STAGE_VERTEX_BIT, "main"),
            make_tested_stage()};
  }

  // Components that the shader does not declare stay zero.
  std::vector<VkPipelineColorBlendAttachmentState> write_masks() const {
    if (!is_fragment()) return {};
    std::vector<VkPipelineColorBlendAttachmentState> states(locations_needed(interface_.outputs));
    for (const Varying& output : interface_.outputs) {
      states[output.location].colorWriteMask |= ((1U << output.type.lanes()) - 1) << output.component;
    }
    return states;
  }

  void make_graphics_pipeline() {
    const std::vector<VkPipelineShaderStageCreateInfo> stages = make_graphics_stages();
    make_render_pass();
    const VkPipelineVertexInputStateCreateInfo vertices{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                        nullptr,
                                                        0,
                                                        count_of(vertex_bindings_),
                                                        vertex_bindings_.data(),
                                                        count_of(attributes_),
                                                        attributes_.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = is_fragment() ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST : VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    const auto size = static_cast<float>(inputs_.size);
    const VkViewport viewport{0, 0, size, size, 0, 1};
    // A software driver compiles even for a draw that touches no pixel.
    const VkRect2D scissor{{}, {runs_ ? inputs_.size : 0, inputs_.size}};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo rasterisation{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = is_fragment() ? VK_FALSE : VK_TRUE,
        .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_ALWAYS};
    const std::vector<VkPipelineColorBlendAttachmentState> unblended = write_masks();
    const VkPipelineColorBlendStateCreateInfo blending{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = count_of(unblended),
        .pAttachments = unblended.data()};
    compile(vk_.CreateGraphicsPipelines,
            VkGraphicsPipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = count_of(stages),
                                         .pStages = stages.data(),
                                         .pVertexInputState = &vertices,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewports,
                                         .pRasterizationState = &rasterisation,
                                         .pMultisampleState = &samples,
                                         .pDepthStencilState = has_depth_ ? &depth : nullptr,
                                         .pColorBlendState = &blending,
                                         .layout = descriptors_.pipeline_layout(),
                                         .renderPass = render_pass_});
  }

  VkFramebuffer make_framebuffer() {
    const uint32_t size = inputs_.size;
    std::vector<VkImageView> views;
    for (const auto& [location, format] : colour_formats_) {
      const DeviceImage image = objects_.make_image({format, size, size, 1, Bytes(sizeof(LocationValue) * size * size)},
                                                    static_cast<VkFormat>(vulkan_format(format).number),
                                                    VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
      outputs_.push_back({{Output::Sort::Colour, {0, location}, format, size}, image.staging.bytes});
      views.push_back(image.view);
    }
    if (has_depth_) {
      const DeviceImage image =
          objects_.make_image({spv::ImageFormatR32f, size, size, 1, Bytes(sizeof(float) * size * size)},
                              VK_FORMAT_D32_SFLOAT, VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
      outputs_.push_back(
          {{Output::Sort::BuiltIn, {0, spv::BuiltInFragDepth}, spv::ImageFormatRgba32f, size}, image.staging.bytes});
      views.push_back(image.view);
    }
    for (const Slot slot : input_attachments_) views.push_back(descriptors_.view_at(slot));
    return objects_.make(vk_.CreateFramebuffer, vk_.DestroyFramebuffer,
                         {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, render_pass_, count_of(views),
                          views.data(), size, size, 1});
  }

  std::vector<VkBuffer> make_vertex_buffers() {
    std::vector<VkBuffer> buffers;
    for (Bytes& bytes : attribute_bytes_) {
      // For the vertex that does nothing.
      bytes.resize(bytes.size() + sizeof(LocationValue));
      buffers.push_back(objects_.make_buffer(bytes, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle);
    }
    return buffers;
  }

  Commands draw_commands() {
    const VkRenderPassBeginInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     nullptr,
                                     render_pass_,
                                     make_framebuffer(),
                                     {{}, {inputs_.size, inputs_.size}}};
    return [this, pass, buffers = make_vertex_buffers()](VkCommandBuffer commands) {
      vk_.CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
      vk_.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
      descriptors_.bind(commands);
      const std::vector<VkDeviceSize> offsets(buffers.size());
      if (!buffers.empty()) vk_.CmdBindVertexBuffers(commands, 0, count_of(buffers), buffers.data(), offsets.data());
      if (is_fragment()) {
        vk_.CmdDraw(commands, 3, 1, 0, 0);
      } else {
        vk_.CmdDraw(commands, runs_ ? inputs_.vertex_count : 1, inputs_.instance_count,
                    runs_ ? 0 : inputs_.vertex_count, 0);
      }
      vk_.CmdEndRenderPass(commands);
    };
  }

  const Device& vk_;
  const Module& module_;
  const Interface& interface_;
  const Inputs& inputs_;
  bool runs_;
  Objects& objects_;
  Descriptors descriptors_;
  bool has_depth_ = replaces_depth(interface_);
  std::string entry_name_ = interface_.name();
  std::vector<VkSpecializationMapEntry> constant_entries_;
  std::vector<uint64_t> constant_values_;
  VkSpecializationInfo constants_{};
  std::vector<VkVertexInputAttributeDescription> attributes_;
  std::vector<VkVertexInputBindingDescription> vertex_bindings_;
  std::vector<Bytes> attribute_bytes_;
  std::map<uint32_t, spv::ImageFormat> colour_formats_;
  std::vector<Slot> input_attachments_;
  VkRenderPass render_pass_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  std::vector<PendingOutput> outputs_;
};

Outcome run_pipeline(Objects& objects, const Module& module, const Inputs& inputs, DriverTask task) {
  const Interface interface = reflect(module, inputs);
  if (!interface.is_runnable() || !stage_of(interface.stage)->is_preferred)
    fail("the module has no compute, fragment or vertex shader");
  require_support(objects.vk, module, interface, inputs);
  if (task == DriverTask::Run) {
    if (!objects.vk.info().runs) fail("the device only compiles");
    require_suppliable(module, interface);
  }
  return Job(objects, module, interface, inputs, task).run();
}

}  // namespace

Outcome run_job(Objects& objects, const Module& module, const Inputs& inputs, DriverTask task) {
  if (reflect(module, inputs).stage != spv::ExecutionModelVertex) return run_pipeline(objects, module, inputs, task);
  const CapturedVertexShader captured = capture_vertex_outputs(module, inputs);
  Outcome outcome = run_pipeline(objects, captured.module, captured.inputs, task);
  unpack_captured(captured, outcome.outputs);
  return outcome;
}

}  // namespace morph::run
