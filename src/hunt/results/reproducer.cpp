#include "hunt/results/reproducer.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace morph::hunt {
namespace {

constexpr const char* kReproducerRecord = "reproducer.json";
constexpr uint32_t kReproducerPictureSize = 8;

TargetSpec reproducer_target(const nlohmann::json& record) {
  TargetSpec spec = parse_target(record.at("target"), {});
  if (!spec.location.empty()) fail("its target must be a sort, such as \"spirv-opt\", with no path or command");
  spec.name = spec.type_name();
  if (spec.is_driver()) spec.name += "-" + record.at("driver").get<std::string>();
  require_safe_name(spec.name);
  return spec;
}

}  // namespace

bool is_reproducer(const Path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / kReproducerRecord, unreadable);
}

std::vector<Path> reproducers_in(const Path& folder) {
  if (is_reproducer(folder)) return {folder};
  std::vector<Path> found;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    if (is_reproducer(entry.path())) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

Finding read_reproducer(const Path& folder) {
  return read_record(folder / kReproducerRecord, [](const nlohmann::json& record, Finding& finding) {
    finding.target = reproducer_target(record);
    finding.flags = record.value("flags", Flags());
  });
}

Shader read_reproducer_shader(const Path& folder) {
  return read_shader(folder / "module.spvasm", {}, kReproducerPictureSize);
}

}  // namespace morph::hunt
