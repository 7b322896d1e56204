#pragma once

#include "run/process/crash_stack.h"
#include "run/vulkan/runner.h"

namespace morph::run {

// The frame for an address that lies in no file.
constexpr std::string_view kGeneratedCode = "generated code";

// What the end of a worker says about the job that it had. The frames of `program` are not the driver's.
DriverRun run_that_died(const ProcessResult& end, const Path& program);

}  // namespace morph::run
