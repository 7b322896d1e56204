#pragma once

#include <set>
#include <string>
#include <vector>

#include "run/interface/interface.h"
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

}  // namespace morph::run
