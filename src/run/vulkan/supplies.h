#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "run/interface/interface.h"

// Inputs in the form that a Vulkan pipeline takes them, for the runner and for Amber scripts.
namespace morph::run {

// Nothing if a driver can run it, and give a result that the interpreter can check.
std::optional<std::string> why_only_compiled(const Interface& interface);

// One resource for each binding that the entry point uses, with the count that `inputs` gives a runtime array. An image
// and a sampler that share a binding become one. Throws Error if variables disagree about a binding, or for a sort that
// we cannot supply.
std::vector<Resource> bindings_of(const Interface& interface, const Inputs& inputs);

// Throws Error if there are fewer than `count`.
const std::vector<LocationValue>& values_at_location(const Inputs& inputs, uint32_t location, uint32_t count);

// A vertex shader's input, for all vertices. Throws Error for 64-bit attributes.
Bytes attribute_bytes(const Interface& interface, const Inputs& inputs, uint32_t location);

Sampler sampler_at(const Inputs& inputs, Slot slot);

// The format of each location that the varyings touch, built-ins and payloads aside.
std::map<uint32_t, spv::ImageFormat> location_formats(const std::vector<Varying>& varyings);
// One more than the last of them.
uint64_t locations_needed(const std::vector<Varying>& varyings);

// Such as "R32G32B32A32_SFLOAT", and its number.
struct VulkanFormat {
  std::string_view name;
  int32_t number = 0;
};
VulkanFormat vulkan_format(spv::ImageFormat format);

}  // namespace morph::run
