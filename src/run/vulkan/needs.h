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
  // Any one of each.
  std::vector<std::vector<std::string>> alternatives;
  // Such as "ARITHMETIC".
  std::set<std::string> subgroup_operations;
  std::vector<Extension> extensions;
};

// The names, among features, of the two levels of a property that lets floats of different widths have different modes.
struct Independence {
  std::string_view of_32_bits;
  std::string_view of_all;
};
constexpr Independence kDenormIndependence = {"denormBehaviorIndependence for 32-bit floats",
                                              "denormBehaviorIndependence for all floats"};
constexpr Independence kRoundingIndependence = {"roundingModeIndependence for 32-bit floats",
                                                "roundingModeIndependence for all floats"};

inline bool always_has_quads(spv::ExecutionModel stage) {
  return stage == spv::ExecutionModelFragment || stage == spv::ExecutionModelGLCompute;
}

// Throws Error for a capability or extension that we cannot enable.
Needs needs_of(const Module& module, const Interface& interface);

// The same, for one capability.
void add_capability_needs(Word capability, Needs& needs);

template <typename Visit>
void for_each_instruction(const Module& module, Visit visit) {
  for (const Function function : module.functions()) {
    for (const Block block : function.blocks()) {
      for (const Inst inst : block.insts()) visit(inst);
    }
  }
}

// The part of needs_of() that no declaration stands for.
void add_implied_needs(const Module& module, const Interface& interface, Needs& needs);

struct DeviceInfo;
// What the device offers in every stage that the module has.
Features features_for(const Module& module, const DeviceInfo& device);

bool is_vulkan_1_0_feature(std::string_view feature);

}  // namespace morph::run
