#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "cli/output.h"
#include "cli/run_arguments.h"
#include "hunt/targets/locators.h"
#include "hunt/targets/sort.h"
#include "run/vulkan/drivers.h"

namespace morph::cli {
namespace {

nlohmann::json found_programs(std::initializer_list<const char*> names) {
  nlohmann::json programs = nlohmann::json::array();
  for (const char* name : names) {
    if (const auto path = run::find_program(name)) {
      programs.push_back({{"name", name},
                          {"path", *path},
                          {"version", hunt::stated_version({*path, "--version"}).value_or("unknown version")}});
    }
  }
  return programs;
}

// Of the sorts that are found in this way.
std::vector<hunt::TargetSpec> found_by(const hunt::Locator& locator) {
  std::vector<hunt::TargetSpec> found;
  for (const hunt::TargetSort* sort : hunt::target_sorts()) {
    if (sort->locator == &locator) std::ranges::copy(locator.installed({.sort = sort}), std::back_inserter(found));
  }
  hunt::resolve_targets(found);
  return found;
}

nlohmann::json found_compilers() {
  nlohmann::json compilers = nlohmann::json::array();
  for (const hunt::TargetSpec& spec : found_by(hunt::kProgram)) {
    compilers.push_back({{"name", spec.name}, {"path", spec.location}, {"version", spec.version}});
  }
  return compilers;
}

nlohmann::json driver_as_json(const run::FoundDriver& found, const std::string& target) {
  return {{"target", target},
          {"manifest", found.driver.manifest},
          {"default", found.driver.manifest == run::default_driver().manifest},
          {"environment", found.driver.environment},
          {"device", found.problem.empty() ? device_as_json(found.device) : nlohmann::json()},
          {"problem", found.problem}};
}

nlohmann::json found_drivers() {
  nlohmann::json drivers = nlohmann::json::array();
  const std::vector<hunt::TargetSpec> shimmed = found_by(hunt::kShimmedManifest);
  for (const Path& manifest : run::find_driver_manifests()) {
    const run::FoundDriver found = run::probe_driver(run::driver_at(manifest));
    if (!found.problem.empty() && std::ranges::count(shimmed, manifest.string(), &hunt::TargetSpec::location) != 0)
      continue;
    drivers.push_back(driver_as_json(found, (found.device.runs ? "vulkan=" : "vulkan-compile=") + manifest.string()));
  }
  for (const hunt::TargetSpec& spec : shimmed) {
    const std::string target = fmt::format("{}{}{}", spec.sort->name, spec.device.empty() ? "" : "=", spec.device);
    drivers.push_back(driver_as_json(run::probe_driver(hunt::driver_of(spec)), target));
  }
  return drivers;
}

std::string text_at(const nlohmann::json& object, const char* key) { return object.at(key).get<std::string>(); }

void print_programs(std::string_view title, const nlohmann::json& programs) {
  fmt::print("{}:{}\n", title, programs.empty() ? " none found" : "");
  for (const nlohmann::json& program : programs) {
    fmt::print("  {}={}\n      {}\n", text_at(program, "name"), text_at(program, "path"), text_at(program, "version"));
  }
}

void print_drivers(const nlohmann::json& drivers) {
  fmt::print("Drivers:{}\n", drivers.empty() ? " none found" : "");
  for (const nlohmann::json& driver : drivers) {
    const nlohmann::json& device = driver.at("device");
    if (device.is_null()) continue;
    fmt::print("  {}{}\n      {}, {}, Vulkan {}{}", text_at(driver, "target"),
               driver.at("default") ? " (the default)" : "", text_at(device, "name"), text_at(device, "driver"),
               text_at(device, "vulkan_version"), device.at("runs") ? "" : ", only compiles");
    for (const auto& setting : driver.at("environment").items()) {
      fmt::print(", with {}={}", setting.key(), setting.value().get<std::string>());
    }
    fmt::print("\n");
  }
  for (const nlohmann::json& driver : drivers) {
    if (driver.at("device").is_null()) fmt::print("  not usable: {}\n", text_at(driver, "problem"));
  }
}

int list_targets(bool json) {
  const nlohmann::json found = {{"compilers", found_compilers()},
                                {"drivers", found_drivers()},
                                {"tools", found_programs({"spirv-val", "spirv-reduce", "glslangValidator"})}};
  if (json) {
    print_json(found);
  } else {
    print_programs("Compilers", found.at("compilers"));
    print_drivers(found.at("drivers"));
    print_programs("Other tools", found.at("tools"));
  }
  return 0;
}

}  // namespace

Action targets_command(Command& command) {
  auto json = std::make_shared<bool>(false);
  command.flag("--json", *json, "Prints the list as JSON");
  return [json] { return list_targets(*json); };
}

}  // namespace morph::cli
