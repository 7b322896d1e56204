#include "hunt/targets/locators.h"

#include <unistd.h>

#include "base/error.h"
#include "hunt/targets/sort.h"
#include "hunt/text/text.h"
#include "run/vulkan/drivers.h"

namespace morph::hunt {
namespace {

constexpr double kSecondsForVersion = 20;

bool names_path(const std::string& argument) { return argument.find('/') != std::string::npos; }

void take_program(TargetSpec& spec, const std::string& argument, const Path& folder) {
  spec.location = names_path(argument) ? (folder / argument).lexically_normal().string() : argument;
}

std::vector<TargetSpec> installed_program(const TargetSpec& bare) {
  if (!run::find_program(std::string(bare.sort->name))) return {};
  return {bare};
}

void resolve_program(TargetSpec& spec) {
  if (spec.location.empty()) spec.location = spec.sort->name;
  // Behind a launcher, it may be in a container or on another machine.
  const bool must_be_here = spec.launcher.empty();
  if (!names_path(spec.location)) {
    const auto found = run::find_program(spec.location);
    if (!found && must_be_here)
      fail("{}: not found on PATH; name it with --target {}=PATH", spec.location, spec.sort->name);
    if (found && must_be_here) spec.location = std::filesystem::absolute(*found);
  }
  std::error_code error;
  if (must_be_here &&
      (!std::filesystem::is_regular_file(spec.location, error) || access(spec.location.c_str(), X_OK) != 0)) {
    fail("{}: not a program that can be run", spec.location);
  }
  const Flags argv = joined(joined(spec.launcher, {spec.location}), spec.sort->version_arguments);
  spec.version = stated_version(argv, spec.environment).value_or("unknown version");
}

void take_manifest(TargetSpec& spec, const std::string& argument, const Path& folder) {
  spec.location = argument.empty() ? "" : (folder / argument).lexically_normal().string();
}

bool can_start(TargetSpec spec) {
  try {
    spec.sort->locator->resolve(spec);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// One that only compiles becomes of that sort when it is resolved.
std::vector<TargetSpec> installed_manifests(const TargetSpec& bare) {
  std::vector<TargetSpec> found;
  if (!bare.runs_shaders()) return found;
  for (const Path& manifest : run::find_driver_manifests()) {
    TargetSpec spec = bare;
    spec.location = manifest;
    if (can_start(spec)) found.push_back(std::move(spec));
  }
  return found;
}

std::string version_of(const run::DeviceInfo& device) {
  return printable(fmt::format("{}, {}", device.name, device.driver));
}

void resolve_manifest(TargetSpec& spec) {
  if (spec.location.empty()) spec.location = run::default_driver().manifest;
  const run::FoundDriver found = run::probe_driver(driver_of(spec));
  if (!found.problem.empty()) throw Error(found.problem);
  spec.environment = found.driver.environment;
  if (!found.device.runs) spec.sort = &sorts::vulkan_compile();
  spec.version = version_of(found.device);
}

void take_chip_or_manifest(TargetSpec& spec, const std::string& argument, const Path& folder) {
  const bool is_manifest = names_path(argument) || argument.ends_with(".json");
  take_manifest(spec, is_manifest ? argument : "", folder);
  if (!is_manifest && !argument.empty()) spec.device = argument;
}

std::vector<TargetSpec> installed_shim(const TargetSpec& bare) {
  if (!can_start(bare)) return {};
  return {bare};
}

std::vector<Path> manifests_for(const TargetSpec& spec) {
  if (!spec.location.empty()) return {spec.location};
  std::vector<Path> manifests = run::find_driver_manifests();
  std::erase_if(manifests,
                [&](const Path& path) { return !path.filename().string().starts_with(spec.sort->shim.manifest); });
  return manifests;
}

void resolve_shim(TargetSpec& spec) {
  const Shim& shim = spec.sort->shim;
  if (shim.chip_variable.empty() && !spec.device.empty()) fail("{}: its shim has only one chip", spec.sort->name);
  if (spec.device.empty()) spec.device = shim.usual_chip;
  std::string problem;
  for (const Path& manifest : manifests_for(spec)) {
    spec.location = manifest;
    const run::FoundDriver found = run::probe_driver(driver_of(spec));
    if (found.problem.empty() && !found.device.runs) {
      spec.version = version_of(found.device);
      return;
    }
    if (problem.empty()) problem = found.problem.empty() ? "the shim was not loaded" : found.problem;
  }
  fail("{} needs Mesa's {}*.json and {}{}: {}", spec.sort->name, shim.manifest, shim.library,
       spec.device.empty() ? "" : fmt::format(", and both must know the chip '{}'", printable(spec.device)),
       problem.empty() ? "there is no such manifest" : problem);
}

}  // namespace

const Locator kProgram{"[=PATH]", take_program, installed_program, resolve_program};
const Locator kManifest{"[=MANIFEST]", take_manifest, installed_manifests, resolve_manifest};
const Locator kShimmedManifest{"[=CHIP]", take_chip_or_manifest, installed_shim, resolve_shim};

run::Environment environment_of(const TargetSpec& spec) {
  const Shim& shim = spec.sort->shim;
  run::Environment environment = spec.environment;
  if (shim.library.empty()) return environment;
  // By its name alone, so that the loader takes the one that goes with the driver.
  environment.emplace("LD_PRELOAD", shim.library);
  if (!shim.chip_variable.empty()) environment.emplace(shim.chip_variable, spec.device);
  environment.insert(shim.environment.begin(), shim.environment.end());
  return environment;
}

run::Driver driver_of(const TargetSpec& spec) {
  run::Driver driver = run::driver_at(spec.location);
  driver.environment = environment_of(spec);
  if (!spec.launcher.empty()) driver.launcher = spec.launcher;
  if (spec.sort->shim.library.empty()) driver.device = spec.device;
  return driver;
}

std::optional<std::string> stated_version(const std::vector<std::string>& argv, const run::Environment& environment) {
  const run::ProcessResult result = run::run_process(argv, {.wall_seconds = kSecondsForVersion}, environment);
  const std::string said = result.out + result.err;
  const size_t start = said.find_first_not_of(" \t\r\n");
  if (!result.succeeded() || start == std::string::npos) return std::nullopt;
  return printable(said.substr(start, said.find_first_of("\r\n", start) - start));
}

}  // namespace morph::hunt
