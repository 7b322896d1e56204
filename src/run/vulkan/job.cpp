#include "run/vulkan/job.h"

#include <algorithm>

#include "run/vulkan/pipeline.h"
#include "run/vulkan/supplies.h"
#include "run/vulkan/support.h"

namespace morph::run {
namespace {

HarnessUse harness_use(const Device& device, DriverTask task) {
  if (task == DriverTask::Run) return HarnessUse::Run;
  return device.info().is_software ? HarnessUse::Idle : HarnessUse::Compile;
}

// Some front ends declare every float atomic that they might use. One that is used is asked for by its instruction.
Module without_spare_atomics(Module module, const Abilities& abilities) {
  constexpr std::array<Word, 6> kFloatAtomics = {
      spv::CapabilityAtomicFloat16AddEXT,    spv::CapabilityAtomicFloat32AddEXT,
      spv::CapabilityAtomicFloat64AddEXT,    spv::CapabilityAtomicFloat16MinMaxEXT,
      spv::CapabilityAtomicFloat32MinMaxEXT, spv::CapabilityAtomicFloat64MinMaxEXT};
  for (const Inst capability : module.section(Section::Capabilities)) {
    if (std::ranges::count(kFloatAtomics, capability[0]) == 0) continue;
    Needs needs;
    add_capability_needs(capability[0], needs);
    if (abilities.first_lack(needs, VK_SHADER_STAGE_ALL)) module.erase(capability);
  }
  return module;
}

void require_harness_support(const Device& device, const Harness& harness, const Interface& interface) {
  require_support(device, harness.module, interface, harness.inputs);
  for (const Words& words : harness.companions) {
    const Module companion(words);
    require_support(device, companion, reflect(companion), {});
  }
}

std::unique_ptr<Pipeline> make_pipeline(Objects& objects, const Harness& harness, const Interface& interface) {
  if (harness.pipeline == Harness::Pipeline::Compute) return compute_pipeline(objects, harness, interface);
  if (harness.pipeline == Harness::Pipeline::Rays) return ray_pipeline(objects, harness, interface);
  return graphics_pipeline(objects, harness, interface);
}

}  // namespace

Outcome run_job(Objects& objects, const Module& module, const Inputs& inputs, DriverTask task) {
  const Harness harness =
      make_harness(without_spare_atomics(module, objects.vk.abilities), inputs, harness_use(objects.vk, task));
  const Interface interface = reflect(harness.module, harness.inputs);
  require_harness_support(objects.vk, harness, interface);
  if (task == DriverTask::Run) {
    if (!objects.vk.info().runs) fail("the device only compiles");
    if (const auto reason = why_only_compiled(interface)) fail("{}", *reason);
  }
  const std::unique_ptr<Pipeline> pipeline = make_pipeline(objects, harness, interface);
  pipeline->compile();
  if (harness.use == HarnessUse::Compile) return {Status::Compiled};
  std::vector<Output> outputs = pipeline->run();
  if (harness.use == HarnessUse::Idle) return {Status::Compiled};
  unpack_captured(harness, outputs);
  std::ranges::sort(outputs, {}, [](const Output& output) { return std::pair(output.sort, output.slot); });
  return {Status::Result, "", std::move(outputs)};
}

}  // namespace morph::run
