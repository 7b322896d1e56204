#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spirv/tools.h"

namespace morph::invent {

enum class Feature : uint8_t {
#define BASIC(feature, ...) feature,
#define CAPABILITY(feature, ...) feature,
#define OPTIONAL(feature, ...) feature,
#define RELAXED(feature, ...) feature,
#include "invent/features.def"
};

struct FeatureRow {
  enum class Sort : uint8_t { Basic, Optional, Relaxed };

  Feature feature;
  std::string_view name;
  Sort sort;
  Word minor_version;
  uint32_t percent;
  std::optional<spv::Capability> capability = std::nullopt;
};

inline constexpr std::array kFeatures = std::to_array<FeatureRow>({
#define BASIC(feature, name, ...) {Feature::feature, name, FeatureRow::Sort::Basic, __VA_ARGS__},
#define CAPABILITY(name, ...) {Feature::name, #name, FeatureRow::Sort::Optional, __VA_ARGS__, spv::Capability##name},
#define OPTIONAL(feature, name, ...) {Feature::feature, name, FeatureRow::Sort::Optional, __VA_ARGS__},
#define RELAXED(feature, name, ...) {Feature::feature, name, FeatureRow::Sort::Relaxed, __VA_ARGS__},
#include "invent/features.def"
});

constexpr const FeatureRow& row_of(Feature feature) { return kFeatures[static_cast<size_t>(feature)]; }

class FeatureSet {
 public:
  bool has(Feature feature) const { return bits_[static_cast<size_t>(feature)]; }
  void set(Feature feature, bool is_in = true) { bits_[static_cast<size_t>(feature)] = is_in; }
  std::vector<std::string> names() const;

 private:
  std::bitset<kFeatures.size()> bits_;
};

// What shaders may ask for besides the basic features. By default, what every Vulkan 1.1 device takes.
struct Allowed {
  Word highest_version = spirv_version(1, 3);
  FeatureSet features;
};

// Each name is a version such as "spv1.5", a feature, "all" or "none", or several with commas. Without a version, the
// highest is the least from 1.3 up that the features need. Throws Error.
Allowed parse_allowed(const std::vector<std::string>& names);

}  // namespace morph::invent
