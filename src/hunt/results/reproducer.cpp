#include "hunt/results/reproducer.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "hunt/results/evidence.h"
#include "hunt/results/grouping.h"
#include "run/inputs/inputs_file.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace morph::hunt {
namespace {

constexpr const char* kReproducerRecord = "reproducer.json";
constexpr uint32_t kReproducerPictureSize = 8;

TargetSpec reproducer_target(const nlohmann::json& record) {
  TargetSpec spec = target_of_sort(record.at("target"));
  spec.device = record.value("device", "");
  if (spec.sort->locator == &kManifest && !record.contains("name"))
    spec.name += "-" + record.at("driver").get<std::string>();
  spec.name = record.value("name", spec.name);
  spec.version = record.value("version", "");
  require_safe_name(spec.name);
  return spec;
}

ValidatorSettings reproducer_validator(const nlohmann::json& record) {
  ValidatorSettings settings;
  settings.target_env = record.value("target_env", "");
  for (const std::string& flag : record.value("validator_flags", Flags())) settings.relax(flag);
  return settings;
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
    const bool has_passes = finding.target.sort == &sorts::spirv_opt() && !finding.flags.empty();
    finding.pass = record.value("pass", has_passes ? pass_name(finding.flags.back()) : "");
    finding.kinds = record.value("kinds", finding.kinds);
    std::ranges::sort(finding.kinds);
    if (const std::string pass = record.value("stale_after", ""); !pass.empty())
      finding.reduced = {.stale_after = pass};
  });
}

Shader read_reproducer_shader(const Path& folder) {
  ValidatorSettings validator;
  read_record(folder / kReproducerRecord,
              [&](const nlohmann::json& record, Finding& /*finding*/) { validator = reproducer_validator(record); });
  return read_shader(folder / "module.spvasm", validator, kReproducerPictureSize);
}

void write_reproducer(const Path& folder, const Finding& finding, const Path& source) {
  const StoredCase stored = read_case(source);
  const std::optional<Shader> reduced = read_reduced(source, finding, stored);
  const Words& module = reduced ? reduced->original.words : stored.variant;
  write_module_file(folder / "module.spvasm", module);
  if (finding.needs_running()) {
    write_file(folder / "module.inputs.json",
               run::inputs_as_json(Module(module), (reduced ? *reduced : stored.shader).inputs));
  }
  ValidatorSettings validator = admitting(module, stored.shader.original.validator);
  const std::string environment = std::exchange(validator.target_env, "");
  const nlohmann::ordered_json record = {
      {"format_version", kResultsFormatVersion},
      {"target", finding.target.sort->name},
      {"name", finding.target.name},
      {"device", finding.target.sort->locator == &kShimmedManifest ? finding.target.device : ""},
      {"version", finding.target.version},
      {"flags", reduced && finding.reduced ? finding.reduced->flags : finding.flags},
      {"pass", finding.pass},
      {"stale_after", stale_after(finding)},
      {"verdict", verdict_name(finding.verdict)},
      {"detail", finding.shortest_detail()},
      {"kinds", finding.kinds},
      {"target_env", environment},
      {"validator_flags", validator.arguments()}};
  write_file(folder / kReproducerRecord, record.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace morph::hunt
