#include "invent/features.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "spirv/environment.h"

namespace morph::invent {
namespace {

// Every target that takes the second takes the first, which is all that invented shaders use of it.
constexpr std::string_view kWiderVariablePointers = "VariablePointers";

std::optional<Word> version_named(const std::string& name) {
  for (Word minor = 0; minor <= minor_version_of(kNewestVersion); ++minor) {
    if (name == environment_for(spirv_version(1, minor), false)) return spirv_version(1, minor);
  }
  return std::nullopt;
}

const FeatureRow& feature_named(const std::string& name) {
  if (name == kWiderVariablePointers) return row_of(Feature::VariablePointersStorageBuffer);
  std::vector<std::string_view> known;
  for (const FeatureRow& row : kFeatures) {
    if (row.name == name) return row;
    if (row.sort != FeatureRow::Sort::Basic) known.push_back(row.name);
  }
  fail("cannot allow '{}'; try all, none, spv1.0 to {}, {}", name, environment_for(kNewestVersion, false),
       fmt::join(known, ", "));
}

}  // namespace

std::vector<std::string> FeatureSet::names() const {
  std::vector<std::string> names;
  for (const FeatureRow& row : kFeatures) {
    if (has(row.feature)) names.emplace_back(row.name);
  }
  return names;
}

Allowed parse_allowed(const std::vector<std::string>& names) {
  Allowed allowed;
  Word named_version = 0;
  std::vector<const FeatureRow*> named_features;
  for (const std::string& list : names) {
    std::istringstream items(list);
    for (std::string name; std::getline(items >> std::ws, name, ',');) {
      if (name == "all") {
        allowed.highest_version = kNewestVersion;
        for (const FeatureRow& row : kFeatures) {
          if (row.sort == FeatureRow::Sort::Optional) allowed.features.set(row.feature);
        }
      } else if (const auto version = version_named(name)) {
        named_version = std::max(named_version, *version);
      } else if (name != "none") {
        named_features.push_back(&feature_named(name));
      }
    }
  }
  for (const FeatureRow* row : named_features) {
    const Word needed = spirv_version(1, row->minor_version);
    if (named_version != 0 && needed > named_version) {
      fail("cannot allow {} with {}: it needs {}", row->name, environment_for(named_version, false),
           environment_for(needed, false));
    }
    allowed.features.set(row->feature);
    allowed.highest_version = std::max(allowed.highest_version, needed);
  }
  if (named_version != 0) allowed.highest_version = named_version;
  return allowed;
}

}  // namespace morph::invent
