#pragma once

#include <vector>

#include "run/vulkan/runner.h"

namespace morph::run {

// Every driver manifest on this machine, once each: those that VK_DRIVER_FILES or VK_ICD_FILENAMES names, those that
// were installed with this program, those in the loader's folders, and Chromium's SwiftShader. Many have no device.
std::vector<Path> find_driver_manifests();

// With the launcher that a file beside the manifest gives, if there is one: "NAME.json.launcher", a word on each line.
Driver driver_at(const Path& manifest);

// For a bare "vulkan": the loader's choice if the environment names drivers, else the one installed with this program,
// else the loader's choice.
Driver default_driver();

struct FoundDriver {
  Driver driver;
  DeviceInfo device;
  // Empty if it works.
  std::string problem;
};

// Starts the driver to see what it is. An old RADV with no GPU, which needs no shim, is set to compile for one.
FoundDriver probe_driver(const Driver& driver, const Path& program = "/proc/self/exe");

}  // namespace morph::run
