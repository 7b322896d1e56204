#pragma once

#include "hunt/targets/spec.h"
#include "run/vulkan/runner.h"

namespace morph::hunt {

// How a driver's worker is started.
run::Driver driver_of(const TargetSpec& spec);

// What the target needs in its environment: its own settings, and a shim's.
run::Environment environment_of(const TargetSpec& spec);

// The first line that the command prints, or nothing if it fails.
std::optional<std::string> stated_version(const std::vector<std::string>& argv,
                                          const run::Environment& environment = {});

}  // namespace morph::hunt
