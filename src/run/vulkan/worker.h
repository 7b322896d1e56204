#pragma once

namespace morph::run {

// The whole life of a worker process: it loads the driver, then answers its runner on standard input.
[[noreturn]] void serve_vulkan_jobs();

}  // namespace morph::run
