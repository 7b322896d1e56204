#include "hunt/targets/spec.h"

#include <fmt/ranges.h>
#include <wordexp.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/json_shape.h"
#include "base/version.h"
#include "hunt/targets/locators.h"
#include "hunt/targets/sort.h"
#include "hunt/text/text.h"
#include "spirv/environment.h"

namespace morph::hunt {
namespace {

constexpr size_t kLongestTargetName = 64;

bool is_safe_name(const std::string& name) {
  const auto is_safe = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && name.size() <= kLongestTargetName && name[0] != '.' && std::ranges::all_of(name, is_safe);
}

TargetSpec from_entry(const nlohmann::json& entry, const Path& folder, const TargetSpec& defaults) {
  if (!entry.contains("target")) fail("a target lacks the key \"target\"");
  TargetSpec spec = parse_target(entry.at("target"), folder, defaults);
  if (const auto launcher = entry.find("launcher"); launcher != entry.end()) {
    spec.launcher = launcher->is_string() ? parse_launcher(*launcher) : launcher->get<Flags>();
    if (!spec.launcher.empty() && spec.launcher[0].find('/') != std::string::npos) {
      spec.launcher[0] = (folder / spec.launcher[0]).lexically_normal();
    }
  }
  if (const auto device = entry.find("device"); device != entry.end()) {
    spec.device = device->is_number_unsigned() ? device->dump() : device->get<std::string>();
  }
  spec.version_command = entry.value("version_command", spec.version_command);
  spec.name = entry.value("name", "");
  spec.environment = entry.value("environment", spec.environment);
  spec.timeout_seconds = entry.value("timeout", spec.timeout_seconds);
  const auto memory = entry.value("memory", int64_t{spec.memory_mebibytes});
  spec.flags = entry.value("flags", spec.flags);
  spec.fixes_specialisations = entry.value("fixes_specialisations", spec.fixes_specialisations);
  spec.ignore = entry.value("ignore", spec.ignore);
  spec.allow = entry.value("allow", spec.allow);
  parse_features(spec.allow);
  if (entry.contains("name")) require_safe_name(spec.name);
  if (spec.timeout_seconds <= 0 || memory <= 0 || memory > INT32_MAX)
    fail("\"timeout\" and \"memory\" must be positive");
  spec.memory_mebibytes = static_cast<uint32_t>(memory);
  if (!spec.flags.empty() && spec.sort->pipelines.empty()) fail("{} takes no \"flags\"", spec.sort->name);
  if (std::ranges::count(spec.ignore, "") != 0) fail("an empty text in \"ignore\" would hide every failure");
  return spec;
}

void require_keys_among(const nlohmann::json& object, const std::set<std::string>& known) {
  if (!object.is_object()) fail("expected an object with the keys {}", fmt::join(known, ", "));
  for (const auto& item : object.items()) {
    if (!known.contains(item.key())) fail("unknown key \"{}\"; try {}", printable(item.key()), fmt::join(known, ", "));
  }
}

const TargetSort* sort_named(std::string_view name) {
  const auto found = std::ranges::find(target_sorts(), name, &TargetSort::name);
  return found != target_sorts().end() ? *found : nullptr;
}

std::string default_name(const TargetSpec& spec) {
  // From "lvp_icd.x86_64.json" or "vk_swiftshader_icd.json".
  const std::string file = replaced(Path(spec.location).filename(), "vk_", "");
  const std::string detail = spec.sort->locator == &kManifest ? file.substr(0, file.find_first_of("_."))
                             : spec.is_driver()               ? spec.device
                                                              : "";
  const std::string name(spec.sort->name);
  return is_safe_name(detail) && is_safe_name(name + "-" + detail) ? name + "-" + detail : name;
}

void resolve(TargetSpec& spec) {
  spec.sort->locator->resolve(spec);
  if (spec.version_command.empty()) return;
  const Flags argv = run::shell_command("cd \"$1\" 2>/dev/null\n" + spec.version_command, {spec.folder});
  const auto version = stated_version(argv, spec.environment);
  if (!version) fail("'{}' fails, or prints no version", printable(spec.version_command));
  spec.version = *version;
}

}  // namespace

bool TargetSpec::is_driver() const { return runs_shaders() || sort->role == TargetSort::Role::CompilingDriver; }
bool TargetSpec::runs_shaders() const { return sort->role == TargetSort::Role::RunningDriver; }
bool TargetSpec::is_self() const { return sort->role == TargetSort::Role::Self; }
bool TargetSpec::takes_only_kernels() const { return sort->diet == TargetSort::Diet::Kernels; }

std::string TargetSpec::text() const {
  return fmt::format("{}{}{}", sort->name, location.empty() ? "" : "=", location);
}

std::vector<std::string> parse_launcher(const std::string& line) {
  wordexp_t words{};
  if (wordexp(line.c_str(), &words, WRDE_NOCMD | WRDE_UNDEF) != 0) {
    fail("the launcher '{}' is not a program and its arguments; put anything more in a script", printable(line));
  }
  std::vector<std::string> launcher(words.we_wordv, words.we_wordv + words.we_wordc);
  wordfree(&words);
  return launcher;
}

void require_safe_name(const std::string& name) {
  if (!is_safe_name(name)) {
    fail("a name is up to {} letters, digits, '-', '_' and '.', not '{}'", kLongestTargetName, printable(name));
  }
}

TargetSpec parse_target(const std::string& text, const Path& folder, TargetSpec defaults) {
  TargetSpec spec = std::move(defaults);
  const size_t equals = text.find('=');
  spec.sort = sort_named(text.substr(0, equals));
  if (spec.sort == nullptr || text.ends_with('='))
    fail("'{}' is not a target; try {}", printable(text), target_usage());
  spec.sort->locator->take_argument(spec, equals == std::string::npos ? "" : text.substr(equals + 1), folder);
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
      require_keys_among(entry, {"target", "name", "environment", "timeout", "memory", "flags", "ignore", "allow",
                                 "launcher", "device", "version_command", "fixes_specialisations"});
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
  for (const TargetSort* sort : target_sorts()) {
    TargetSpec bare = defaults;
    bare.sort = sort;
    std::ranges::copy(sort->locator->installed(bare), std::back_inserter(targets));
  }
  return targets;
}

bool find_installed(TargetSpec& spec) {
  const bool is_manifest = spec.sort->locator == &kManifest;
  TargetSpec bare = spec;
  if (is_manifest) bare.sort = &sorts::vulkan();
  for (const TargetSpec& found : bare.sort->locator->installed(bare)) {
    spec.location = found.location;
    if (!is_manifest || default_name(spec) == spec.name) return true;
  }
  return false;
}

TargetSpec self_target() {
  return {.sort = &sorts::self(), .name = std::string(sorts::self().name), .version = kVersion};
}

TargetSpec target_of_sort(const std::string& sort) {
  if (sort_named(sort) == nullptr) fail("its target must be a sort, such as \"spirv-opt\", with no path or command");
  return {.sort = sort_named(sort), .name = sort};
}

void resolve_targets(std::vector<TargetSpec>& targets) {
  std::set<std::string> names = {self_target().name};
  for (const TargetSpec& spec : targets) {
    if (!spec.name.empty() && !names.insert(spec.name).second) fail("the target name '{}' is taken", spec.name);
  }
  for (TargetSpec& spec : targets) {
    resolve(spec);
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
          {"fixes_specialisations", spec.fixes_specialisations},
          {"folder", spec.folder},
          {"version", spec.version},
          {"allow", spec.allow},
          {"launcher", spec.launcher},
          {"device", spec.device},
          {"version_command", spec.version_command}};
}

TargetSpec spec_from_json(const nlohmann::json& entry) {
  TargetSpec spec = self_target();
  if (entry.at("target") != spec.name) spec = from_entry(entry, entry.at("folder").get<std::string>(), {});
  spec.version = entry.at("version");
  return spec;
}

}  // namespace morph::hunt
