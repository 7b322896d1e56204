#pragma once

#include <functional>
#include <memory>

#include "run/vulkan/descriptors.h"
#include "run/vulkan/harness/harness.h"

namespace morph::run {

// One harness on a device.
class Pipeline {
 public:
  Pipeline(Objects& objects, const Harness& harness, const Interface& interface);
  virtual ~Pipeline() = default;

  virtual void compile() = 0;
  // After compile(). Gives all outputs but those in the harness's buffer their own sort.
  std::vector<Output> run();

 protected:
  using Commands = std::function<void(VkCommandBuffer)>;

  // The tested one is last.
  std::vector<VkPipelineShaderStageCreateInfo> make_stages();
  // `create` gets a cache of its own, so that the driver cannot answer from an earlier job.
  void create_pipeline(const std::function<VkResult(VkPipelineCache, VkPipeline*)>& create);
  void bind(VkCommandBuffer commands, VkPipelineBindPoint point) const;
  bool runs() const { return harness_.use == HarnessUse::Run; }

  const Device& vk_;
  Objects& objects_;
  const Harness& harness_;
  const Interface& interface_;
  const Inputs& inputs_;
  Descriptors descriptors_;
  VkPipeline handle_ = VK_NULL_HANDLE;
  std::vector<PendingOutput> attachments_;

 private:
  // Makes whatever the commands need.
  virtual Commands prepare_commands() = 0;
  VkPipelineShaderStageCreateInfo make_stage(const Words& words, VkShaderStageFlagBits stage, const char* name);
  VkPipelineShaderStageCreateInfo make_tested_stage();

  std::string entry_name_ = interface_.name();
  std::vector<VkSpecializationMapEntry> constant_entries_;
  std::vector<uint64_t> constant_values_;
  VkSpecializationInfo constants_{};
};

std::unique_ptr<Pipeline> compute_pipeline(Objects& objects, const Harness& harness, const Interface& interface);
// For Draw and Mesh.
std::unique_ptr<Pipeline> graphics_pipeline(Objects& objects, const Harness& harness, const Interface& interface);
std::unique_ptr<Pipeline> ray_pipeline(Objects& objects, const Harness& harness, const Interface& interface);

}  // namespace morph::run
