#pragma once

#include "run/crash_stack.h"
#include "run/vulkan/runner.h"

namespace morph::run {

// What the end of a worker says about the job that it had. The frames of `program` are not the driver's.
DriverRun run_that_died(const ProcessResult& end, const Path& program);

}  // namespace morph::run
