#pragma once

#include "ir/module.h"
#include "run/vulkan/objects.h"

namespace morph::run {

// Gives Result or Compiled. Throws DriverFailure, or Error for what the device or the runner does not support.
Outcome run_job(Objects& objects, const Module& module, const Inputs& inputs, DriverTask task);

}  // namespace morph::run
