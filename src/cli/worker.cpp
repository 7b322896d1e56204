#include "run/vulkan/worker.h"

#include "cli/command.h"

namespace morph::cli {

Action worker_command(Command& command) {
  command.footer("spirv-morph starts this itself, to hold a Vulkan driver.");
  return []() -> int { run::serve_vulkan_jobs(); };
}

}  // namespace morph::cli
