#include "hunt/targets/spec.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/json_shape.h"
#include "base/version.h"
#include "hunt/text/text.h"
#include "run/vulkan/drivers.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

constexpr std::array<std::string_view, 6> kTypeNames = {"spirv-opt",      "spirv-cross", "vulkan",
                                                        "vulkan-compile", "command",     "spirv-morph"};
constexpr size_t kLongestTargetName = 64;

bool is_safe_name(const std::string& name) {
  const auto is_safe = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && name.size() <= kLongestTargetName && name[0] != '.' && std::ranges::all_of(name, is_safe);
}

TargetSpec from_entry(const nlohmann::json& entry, const Path& folder, const TargetSpec& defaults) {
  if (!entry.contains("target")) fail("a target lacks the key \"target\"");
  TargetSpec spec = parse_target(entry.at("target"), folder, defaults);
  spec.name = entry.value("name", "");
  spec.environment = entry.value("environment", spec.environment);
  spec.timeout_seconds = entry.value("timeout", spec.timeout_seconds);
  const auto memory = entry.value("memory", int64_t{spec.memory_mebibytes});
  spec.flags = entry.value("flags", spec.flags);
  spec.ignore = entry.value("ignore", spec.ignore);
  spec.allow = entry.value("allow", spec.allow);
  parse_features(spec.allow);
  if (entry.contains("name")) require_safe_name(spec.name);
  if (spec.timeout_seconds <= 0 || memory <= 0 || memory > INT32_MAX)
    fail("\"timeout\" and \"memory\" must be positive");
  spec.memory_mebibytes = static_cast<uint32_t>(memory);
  if (!spec.flags.empty() && spec.type != TargetType::SpirvOpt && spec.type != TargetType::SpirvCross) {
    fail("\"flags\" is for spirv-opt and spirv-cross, not {}", spec.type_name());
  }
  if (std::ranges::count(spec.ignore, "") != 0) fail("an empty text in \"ignore\" would hide every failure");
  return spec;
}

void require_keys_among(const nlohmann::json& object, const std::set<std::string>& known) {
  if (!object.is_object()) fail("expected an object with the keys {}", fmt::join(known, ", "));
  for (const auto& item : object.items()) {
    if (!known.contains(item.key())) fail("unknown key \"{}\"; try {}", printable(item.key()), fmt::join(known, ", "));
  }
}

void resolve_compiler(TargetSpec& spec) {
  const std::string wanted = spec.location.empty() ? std::string(spec.type_name()) : spec.location;
  if (wanted.find('/') == std::string::npos) {
    const auto found = run::find_program(wanted);
    if (!found) fail("{}: not found on PATH; name it with --target {}=PATH", wanted, spec.type_name());
    spec.location = std::filesystem::absolute(*found);
  }
  std::error_code error;
  if (!std::filesystem::is_regular_file(spec.location, error) || access(spec.location.c_str(), X_OK) != 0) {
    fail("{}: not a program that can be run", spec.location);
  }
  spec.version = printable(run::program_version(spec.location));
}

void resolve_driver(TargetSpec& spec) {
  if (spec.location.empty()) spec.location = run::default_driver().manifest;
  run::FoundDriver found{{spec.location, spec.environment}};
  if (spec.environment.empty()) {
    found = run::probe_driver(spec.location);
    if (!found.problem.empty()) throw Error(found.problem);
  } else {
    found.device = run::VulkanRunner(found.driver).device();
  }
  spec.environment = found.driver.environment;
  if (!found.device.runs) spec.type = TargetType::VulkanCompile;
  spec.version = printable(fmt::format("{}, {}", found.device.name, found.device.driver));
}

std::string default_name(const TargetSpec& spec) {
  // From "lvp_icd.x86_64.json" or "vk_swiftshader_icd.json".
  const std::string file = replaced(Path(spec.location).filename(), "vk_", "");
  const std::string driver = file.substr(0, file.find_first_of("_."));
  std::string name(spec.type_name());
  return spec.is_driver() && is_safe_name(driver) ? name + "-" + driver : name;
}

}  // namespace

std::string_view TargetSpec::type_name() const { return kTypeNames.at(static_cast<size_t>(type)); }

std::string TargetSpec::text() const {
  return fmt::format("{}{}{}", type_name(), location.empty() ? "" : "=", location);
}

void require_safe_name(const std::string& name) {
  if (!is_safe_name(name)) {
    fail("a name is up to {} letters, digits, '-', '_' and '.', not '{}'", kLongestTargetName, printable(name));
  }
}

TargetSpec parse_target(const std::string& text, const Path& folder, TargetSpec defaults) {
  TargetSpec spec = std::move(defaults);
  const size_t equals = text.find('=');
  const auto* const self = kTypeNames.end() - 1;
  const auto* type = std::find(kTypeNames.begin(), self, text.substr(0, equals));
  if (type == self || text.ends_with('=')) {
    fail(
        "'{}' is not a target; try spirv-opt[=PATH], spirv-cross[=PATH], vulkan[=MANIFEST], "
        "vulkan-compile[=MANIFEST] or command=LINE",
        printable(text));
  }
  spec.type = static_cast<TargetType>(type - kTypeNames.begin());
  spec.location = equals == std::string::npos ? "" : text.substr(equals + 1);
  if (spec.type == TargetType::Command) {
    if (spec.location.find("{in}") == std::string::npos) fail("'{}': a command needs {{in}}", printable(text));
    spec.folder = folder;
  } else if (!spec.location.empty() && (spec.is_driver() || spec.location.find('/') != std::string::npos)) {
    spec.location = (folder / spec.location).lexically_normal();
  }
  return spec;
}

std::vector<TargetSpec> read_config(const Path& path, const TargetSpec& defaults) {
  const std::string text = read_file(path, kMaxTextBytes);
  try {
    check_json_shape(text);
    const auto config = nlohmann::json::parse(text, nullptr, true, true);
    require_keys_among(config, {"format_version", "targets"});
    if (config.value("format_version", 1U) > kConfigFormatVersion) fail("its format is newer than this release");
    std::vector<TargetSpec> targets;
    for (const nlohmann::json& entry : config.value("targets", nlohmann::json::array())) {
      require_keys_among(entry, {"target", "name", "environment", "timeout", "memory", "flags", "ignore", "allow"});
      targets.push_back(from_entry(entry, std::filesystem::absolute(path).parent_path(), defaults));
    }
    if (targets.empty()) fail("it names no target");
    return targets;
  } catch (const std::exception& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

std::vector<TargetSpec> installed_targets(const TargetSpec& defaults) {
  std::vector<TargetSpec> targets;
  for (const char* compiler : {"spirv-opt", "spirv-cross"}) {
    if (run::find_program(compiler)) targets.push_back(parse_target(compiler, {}, defaults));
  }
  for (const Path& manifest : run::find_driver_manifests()) {
    if (run::probe_driver(manifest).problem.empty()) {
      targets.push_back(parse_target("vulkan=" + manifest.string(), {}, defaults));
    }
  }
  if (targets.empty()) fail("found no spirv-opt, spirv-cross or Vulkan driver; name one with --target");
  return targets;
}

bool find_installed(TargetSpec& spec) {
  if (spec.type == TargetType::Command) return false;
  if (!spec.is_driver()) return run::find_program(std::string(spec.type_name())).has_value();
  for (const Path& manifest : run::find_driver_manifests()) {
    spec.location = manifest;
    if (default_name(spec) == spec.name && run::probe_driver(manifest).problem.empty()) return true;
  }
  return false;
}

TargetSpec self_target() { return {.name = std::string(kTypeNames.back()), .version = kVersion}; }

TargetSpec target_of_sort(const std::string& sort) {
  const auto* const self = kTypeNames.end() - 1;
  const auto* type = std::find(kTypeNames.begin(), self, sort);
  if (type == self) fail("its target must be a sort, such as \"spirv-opt\", with no path or command");
  return {.type = static_cast<TargetType>(type - kTypeNames.begin()), .name = sort};
}

void resolve_targets(std::vector<TargetSpec>& targets) {
  std::set<std::string> names = {self_target().name};
  for (const TargetSpec& spec : targets) {
    if (!spec.name.empty() && !names.insert(spec.name).second) fail("the target name '{}' is taken", spec.name);
  }
  for (TargetSpec& spec : targets) {
    if (spec.is_driver()) resolve_driver(spec);
    if (spec.type == TargetType::SpirvOpt || spec.type == TargetType::SpirvCross) resolve_compiler(spec);
    for (int count = 1; spec.name.empty(); ++count) {
      const std::string name = count == 1 ? default_name(spec) : fmt::format("{}-{}", default_name(spec), count);
      if (names.insert(name).second) spec.name = name;
    }
  }
}

nlohmann::json spec_as_json(const TargetSpec& spec) {
  return {{"target", spec.text()},
          {"name", spec.name},
          {"environment", spec.environment},
          {"timeout", spec.timeout_seconds},
          {"flags", spec.flags},
          {"memory", spec.memory_mebibytes},
          {"ignore", spec.ignore},
          {"folder", spec.folder},
          {"version", spec.version},
          {"allow", spec.allow}};
}

TargetSpec spec_from_json(const nlohmann::json& entry) {
  TargetSpec spec = self_target();
  if (entry.at("target") != spec.name) spec = from_entry(entry, entry.at("folder").get<std::string>(), {});
  spec.version = entry.at("version");
  return spec;
}

}  // namespace morph::hunt
