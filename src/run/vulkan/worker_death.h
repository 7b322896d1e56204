#pragma once

#include "run/vulkan/runner.h"

namespace morph::run {

// A worker that crashes writes this, then its stack, to standard error.
constexpr std::string_view kStackMarker = "\nspirv-morph worker stack:\n";

// What the end of a worker says about the job that it had. The frames of `program` are not the driver's.
DriverRun run_that_died(const ProcessResult& end, const Path& program);

}  // namespace morph::run
