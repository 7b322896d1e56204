#pragma once

#include <set>
#include <string>
#include <vector>

#include "run/interface.h"
#include "spirv/features.h"

namespace morph::run {

// What a module asks of a Vulkan device, by the specification's names.
struct Needs {
  struct Extension {
    std::string name;
    // The Vulkan 1.N that includes it, or 0.
    uint32_t core_since = 0;
  };

  // Of Vulkan 1.N.
  uint32_t minor_version = 0;
  std::set<std::string> features;
  // Such as "ARITHMETIC".
  std::set<std::string> subgroup_operations;
  std::vector<Extension> extensions;
};

// Throws Error for a stage, capability or extension that we cannot enable.
Needs needs_of(const Module& module, const Interface& interface);

// The same, for one capability.
void add_capability_needs(Word capability, Needs& needs);

struct DeviceInfo;
// What the device offers in every stage that the module has.
Features features_for(const Module& module, const DeviceInfo& device);

bool is_vulkan_1_0_feature(std::string_view feature);

// Throws Error if the shader reads something that Inputs cannot hold, so that it can only be compiled.
void require_suppliable(const Module& module, const Interface& interface);

// One resource for each binding that the entry point uses, with the count that `inputs` gives a runtime array. An image
// and a sampler that share a binding become one. Throws Error if variables disagree about a binding, or for a sort that
// we cannot supply.
std::vector<Resource> bindings_of(const Interface& interface, const Inputs& inputs);

// Throws Error if there are fewer than `count`.
const std::vector<LocationValue>& values_at_location(const Inputs& inputs, uint32_t location, uint32_t count);

// A vertex shader's input, for all vertices. Throws Error for 64-bit attributes.
Bytes attribute_bytes(const Interface& interface, const Inputs& inputs, uint32_t location);

Sampler sampler_at(const Inputs& inputs, Slot slot);

// The format of each location that the varyings touch.
std::map<uint32_t, spv::ImageFormat> location_formats(const std::vector<Varying>& varyings);

// Such as "R32G32B32A32_SFLOAT", and its number.
struct VulkanFormat {
  std::string_view name;
  int32_t number = 0;
};
VulkanFormat vulkan_format(spv::ImageFormat format);

}  // namespace morph::run
