#include "run/vulkan/pipeline.h"

#include "run/interface/specialisation.h"
#include "run/vulkan/support.h"

namespace morph::run {
namespace {

VkShaderStageFlagBits stage_of_companion(const Words& words) { return stage_bit(reflect(Module(words)).stage); }

SharedBinding harness_binding(const Harness& harness) {
  SharedBinding shared{harness.buffer.value_or(Slot())};
  if (!harness.buffer) return shared;
  for (const Words& companion : harness.companions) {
    const Module module(companion);
    const Interface interface = reflect(module);
    if (!interface.resources.empty()) shared.stages |= stage_bit(interface.stage);
  }
  return shared;
}

Bytes as_first_components(std::span<const uint8_t> words) {
  Bytes spread(words.size() * 4);
  for (size_t byte = 0; byte < words.size(); ++byte) spread[byte / 4 * sizeof(LocationValue) + byte % 4] = words[byte];
  return spread;
}

class ComputePipeline : public Pipeline {
 public:
  using Pipeline::Pipeline;

  void compile() override {
    const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                           make_stages().back(), descriptors_.pipeline_layout()};
    create_pipeline([&](VkPipelineCache cache, VkPipeline* made) {
      return vk_.CreateComputePipelines(vk_.handle, cache, 1, &info, nullptr, made);
    });
  }

 private:
  Commands prepare_commands() override {
    return [this](VkCommandBuffer commands) {
      bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
      vk_.CmdDispatch(commands, harness_.groups[0], harness_.groups[1], harness_.groups[2]);
    };
  }
};

}  // namespace

Pipeline::Pipeline(Objects& objects, const Harness& harness, const Interface& interface)
    : vk_(objects.vk),
      objects_(objects),
      harness_(harness),
      interface_(interface),
      inputs_(harness.inputs),
      descriptors_(objects, interface, harness.inputs, harness_binding(harness)) {}

VkPipelineShaderStageCreateInfo Pipeline::make_stage(const Words& words, VkShaderStageFlagBits stage,
                                                     const char* name) {
  VkShaderModule shader = objects_.make(
      vk_.CreateShaderModule, vk_.DestroyShaderModule,
      {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size() * sizeof(Word), words.data()},
      "loading the module");
  return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, shader, name};
}

VkPipelineShaderStageCreateInfo Pipeline::make_tested_stage() {
  const Module& module = harness_.module;
  for (const auto& [id, constant] : specialisable_constants(module)) {
    if (!inputs_.specialisations.contains(id)) continue;
    const size_t size = constant.type().is_bool() ? sizeof(VkBool32) : constant.type().width() / 8;
    constant_entries_.push_back({id, count_of(constant_values_) * 8, size});
    constant_values_.push_back(specialised_value(constant, inputs_.specialisations));
  }
  constants_ = {count_of(constant_entries_), constant_entries_.data(), constant_values_.size() * 8,
                constant_values_.data()};
  VkPipelineShaderStageCreateInfo stage = make_stage(module.words(), stage_bit(interface_.stage), entry_name_.c_str());
  // SPIR-V 1.6 has them without asking.
  if (has_cooperative_matrices(module) && module.version() < spirv_version(1, 6)) {
    if (!vk_.abilities.has("computeFullSubgroups")) fail("the device lacks computeFullSubgroups");
    stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  if (!constant_entries_.empty()) stage.pSpecializationInfo = &constants_;
  return stage;
}

std::vector<VkPipelineShaderStageCreateInfo> Pipeline::make_stages() {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  stages.reserve(harness_.companions.size() + 1);
  for (const Words& companion : harness_.companions) {
    stages.push_back(make_stage(companion, stage_of_companion(companion), "main"));
  }
  stages.push_back(make_tested_stage());
  return stages;
}

void Pipeline::create_pipeline(const std::function<VkResult(VkPipelineCache, VkPipeline*)>& create) {
  VkPipelineCache cache =
      objects_.make(vk_.CreatePipelineCache, vk_.DestroyPipelineCache, {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
  const VkResult result = create(cache, &handle_);
  check_made(result, handle_, "compiling the pipeline");
  objects_.own(handle_, vk_.DestroyPipeline);
}

void Pipeline::bind(VkCommandBuffer commands, VkPipelineBindPoint point) const {
  vk_.CmdBindPipeline(commands, point, handle_);
  descriptors_.bind(commands, point);
}

std::vector<Output> Pipeline::run() {
  descriptors_.fill();
  objects_.submit(prepare_commands());
  std::vector<Output> outputs = descriptors_.outputs();
  for (auto& [output, bytes] : attachments_) {
    output.bytes =
        output.sort == Output::Sort::BuiltIn ? as_first_components(bytes) : Bytes(bytes.begin(), bytes.end());
    output.is_per_pixel = true;
    outputs.push_back(std::move(output));
  }
  return outputs;
}

std::unique_ptr<Pipeline> compute_pipeline(Objects& objects, const Harness& harness, const Interface& interface) {
  return std::make_unique<ComputePipeline>(objects, harness, interface);
}

}  // namespace morph::run
