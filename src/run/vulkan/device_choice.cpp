#include "run/vulkan/device_choice.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace morph::run {
namespace {

using DeviceList = std::vector<VkPhysicalDeviceProperties>;

std::string in_lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

size_t usual_device(const DeviceList& devices) {
  const auto drawbacks = [](const VkPhysicalDeviceProperties& device) {
    return std::pair(device.apiVersion < VK_API_VERSION_1_2, device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);
  };
  return static_cast<size_t>(std::ranges::min_element(devices, {}, drawbacks) - devices.begin());
}

// A small number is never taken for a part of a name, where it would match a version.
std::vector<size_t> devices_matching(const DeviceList& devices, const std::string& wanted) {
  const bool is_number = wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos;
  std::vector<size_t> whole;
  std::vector<size_t> partial;
  for (size_t index = 0; index < devices.size(); ++index) {
    const std::string name = in_lower_case(devices[index].deviceName);
    if (is_number ? std::stoul(wanted) == index : name == wanted) whole.push_back(index);
    if (!is_number && name.find(wanted) != std::string::npos) partial.push_back(index);
  }
  return whole.empty() ? partial : whole;
}

}  // namespace

VkPhysicalDevice choose_device(const Instance& vk, const std::string& wanted) {
  const auto handles = enumerate_vulkan(VkPhysicalDevice(), vk.EnumeratePhysicalDevices, vk.instance);
  if (handles.empty()) fail("the driver finds no device");
  DeviceList devices(handles.size());
  std::vector<std::string> listing;
  for (size_t index = 0; index < handles.size(); ++index) {
    vk.GetPhysicalDeviceProperties(handles[index], &devices[index]);
    listing.push_back(fmt::format("{}: {}", index, devices[index].deviceName));
  }
  if (wanted.empty()) return handles[usual_device(devices)];
  const std::vector<size_t> matches = devices_matching(devices, in_lower_case(wanted));
  if (matches.size() != 1) {
    fail("{} device matches '{}'; the devices are {}", matches.empty() ? "no" : "more than one", wanted,
         fmt::join(listing, "; "));
  }
  return handles[matches[0]];
}

}  // namespace morph::run
