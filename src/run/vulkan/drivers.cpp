#include "run/vulkan/drivers.h"

#include <algorithm>
#include <sstream>

#include "base/error.h"

namespace morph::run {
namespace {

// The paths in a variable such as PATH.
std::vector<Path> paths_in_variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  std::istringstream list(value != nullptr && *value != '\0' ? value : fallback);
  std::vector<Path> paths;
  for (std::string path; std::getline(list, path, ':');) paths.emplace_back(path);
  return paths;
}

std::vector<Path> named_driver_places() {
  const std::vector<Path> places = paths_in_variable("VK_DRIVER_FILES");
  return places.empty() ? paths_in_variable("VK_ICD_FILENAMES") : places;
}

// The file itself, or the JSON files in the folder.
std::vector<Path> manifests_at(const Path& place) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(place, missing)) return {place};
  std::vector<Path> manifests;
  for (const auto& entry : std::filesystem::directory_iterator(place, missing)) {
    if (entry.path().extension() == ".json" && entry.is_regular_file(missing)) manifests.push_back(entry.path());
  }
  std::ranges::sort(manifests);
  return manifests;
}

std::vector<Path> loader_folders() {
  const std::vector<Path> homes = paths_in_variable("HOME");
  const Path home = homes.empty() ? "/" : homes[0];
  std::vector<Path> folders;
  for (const auto& roots :
       {paths_in_variable("XDG_CONFIG_HOME", home / ".config"), paths_in_variable("XDG_CONFIG_DIRS", "/etc/xdg"),
        std::vector<Path>{"/etc"}, paths_in_variable("XDG_DATA_HOME", home / ".local/share"),
        paths_in_variable("XDG_DATA_DIRS", "/usr/local/share:/usr/share")}) {
    for (const Path& root : roots) folders.push_back(root / "vulkan/icd.d");
  }
  return folders;
}

}  // namespace

std::vector<Path> find_driver_manifests() {
  std::vector<Path> places = named_driver_places();
  places.push_back(data_folder() / "drivers");
  places.push_back(data_folder() / "targets/drivers");
  std::ranges::copy(loader_folders(), std::back_inserter(places));
  for (const Path browser :
       {"/usr/lib/chromium", "/usr/lib/chromium-browser", "/usr/lib64/chromium-browser", "/opt/google/chrome"}) {
    places.push_back(browser / "vk_swiftshader_icd.json");
  }
  std::vector<Path> manifests;
  for (const Path& place : places) {
    for (const Path& manifest : manifests_at(place)) {
      // A manifest may name its library relative to itself, so links are followed.
      const Path real = std::filesystem::canonical(manifest);
      if (std::ranges::count(manifests, real) == 0) manifests.push_back(real);
    }
  }
  return manifests;
}

Driver driver_at(const Path& manifest) {
  Driver driver{manifest};
  std::error_code missing;
  const Path launcher = std::filesystem::canonical(manifest, missing).string() + ".launcher";
  if (missing || !std::filesystem::exists(launcher, missing)) return driver;
  std::istringstream words(std::string(without_byte_order_mark(read_file(launcher, kMaxTextBytes))));
  for (std::string word; std::getline(words >> std::ws, word);) {
    driver.launcher.push_back(word.substr(0, word.find('\r')));
  }
  return driver;
}

Driver default_driver() {
  const std::vector<Path> installed = manifests_at(data_folder() / "drivers");
  if (installed.empty() || !named_driver_places().empty()) return {};
  return driver_at(std::filesystem::canonical(installed[0]));
}

FoundDriver probe_driver(const Driver& driver, const Path& program) {
  const auto attempt = [&](const Driver& tried) {
    try {
      return FoundDriver{tried, VulkanRunner(tried, program).device()};
    } catch (const Error& error) {
      return FoundDriver{tried, {}, error.what()};
    }
  };
  FoundDriver found = attempt(driver);
  const bool is_bare_radv = driver.environment.empty() && driver.manifest.filename().string().starts_with("radeon");
  if (found.problem.empty() || !is_bare_radv) return found;
  Driver forced = driver;
  forced.environment["RADV_FORCE_FAMILY"] = "navi21";
  FoundDriver second = attempt(forced);
  return second.problem.empty() ? second : found;
}

}  // namespace morph::run
