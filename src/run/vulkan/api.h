#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <string>
#include <vector>

#include "base/error.h"
#include "run/comparison/outcome.h"

// Calling Vulkan. Only the worker's own files do. In them, an Error means "unsupported".
namespace morph::run {

// A Vulkan call that failed.
class DriverFailure : public Error {
 public:
  DriverFailure(Status status, const std::string& reason) : Error(reason), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

// Throws DriverFailure for all but VK_SUCCESS. The positive results mean that the work was put off or left out.
void check_vulkan(VkResult result, std::string_view doing);
// The same, for a call that should have made something.
void check_made(VkResult result, const void* handle, std::string_view doing);

// 0 for a stage that Vulkan lacks, or that we cannot enable.
VkShaderStageFlagBits stage_bit(spv::ExecutionModel stage);

// Throws Error if `amount` is over the device's limit.
void require_within(uint64_t amount, uint64_t limit, std::string_view limit_name);

template <typename Items>
uint32_t count_of(const Items& items) {
  return static_cast<uint32_t>(std::size(items));
}

// Vulkan's idiom of one call for the count and another for the items.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate_vulkan(const Item& blank, Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Item> items(count, blank);
  function(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

// The loader, an instance and its functions. They last as long as the process.
struct Instance {
  // Throws Error.
  Instance();

  VkInstance instance = VK_NULL_HANDLE;
#define VULKAN_FUNCTION(name) PFN_vk##name name = nullptr;
#include "run/vulkan/functions.def"
#undef VULKAN_FUNCTION
};

}  // namespace morph::run
