#pragma once

#include <vector>

#include "run/vulkan/runner.h"

namespace morph::run {

// Every driver manifest on this machine, once each: those that VK_DRIVER_FILES or VK_ICD_FILENAMES names, those that
// were installed with this program, those in the loader's folders, and Chromium's SwiftShader. Many have no device.
std::vector<Path> find_driver_manifests();

// For a bare "vulkan": the loader's choice if the environment names drivers, else the one installed with this program,
// else the loader's choice.
Driver default_driver();

struct FoundDriver {
  Driver driver;
  DeviceInfo device;
  // Empty if it works.
  std::string problem;
};

// Starts the driver to see what it is. RADV with no GPU is set to compile for one.
FoundDriver probe_driver(const Path& manifest, const Path& program = "/proc/self/exe");

}  // namespace morph::run
