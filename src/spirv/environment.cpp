#include "spirv/environment.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "spirv/grammar.h"

namespace morph {
namespace {

void add_named_feature(Features& features, const std::string& name) {
  std::vector<std::string> known;
  for (Word version = spirv_version(1, 0); version <= kNewestVersion; version += spirv_version(0, 1)) {
    if (name != "all" && name != environment_for(version, false)) continue;
    features.highest_version = std::max(features.highest_version, version);
    if (name != "all") return;
  }
  for (const Word capability : kAddableCapabilities) {
    known.push_back(enumerant_name("Capability", capability));
    if (name == "all" || name == known.back()) features.capabilities.push_back(capability);
  }
  if (name != "all" && name != "none" && std::ranges::count(known, name) == 0) {
    fail("cannot allow '{}'; try all, none, spv1.0 to {}, {}", name, environment_for(kNewestVersion, false),
         fmt::join(known, ", "));
  }
}

}  // namespace

std::string environment_for(Word version, bool vulkan) {
  constexpr std::array<const char*, minor_version_of(kNewestVersion) + 1> kImpliedVulkan = {
      "vulkan1.0", "vulkan1.1", "vulkan1.1", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"};
  const Word minor = minor_version_of(std::min(version, kNewestVersion));
  return vulkan ? kImpliedVulkan[minor] : fmt::format("spv1.{}", minor);
}

Word highest_version_in(const std::string& environment) {
  // SPIRV-Tools tells it only through the header that its assembler writes.
  return environment.empty() ? kNewestVersion : assemble("OpNop", "", environment)[1];
}

ValidatorSettings admitting(std::span<const Word> variant, ValidatorSettings settings) {
  if (variant.size() > 1 && variant[1] > highest_version_in(settings.target_env)) {
    settings.target_env = environment_for(variant[1], settings.is_vulkan());
  }
  return settings;
}

std::optional<std::string> variant_error(std::span<const Word> variant, const ValidatorSettings& settings) {
  return validation_error(variant, admitting(variant, settings));
}

Features every_feature() { return {kNewestVersion, {kAddableCapabilities.begin(), kAddableCapabilities.end()}}; }

Features parse_features(const std::vector<std::string>& names) {
  Features features;
  for (const std::string& list : names) {
    std::istringstream items(list);
    for (std::string name; std::getline(items >> std::ws, name, ',');) add_named_feature(features, name);
  }
  return features;
}

Features within(const std::string& environment, Features features) {
  features.highest_version = std::min(features.highest_version, highest_version_in(environment));
  return features;
}

}  // namespace morph
