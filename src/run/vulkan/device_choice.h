#pragma once

#include "run/vulkan/api.h"

namespace morph::run {

// `wanted` is a device's number, from 0, or else a part of its name in either case. If it is empty, a GPU comes before
// a software device. Throws Error, listing the devices, unless exactly one fits.
VkPhysicalDevice choose_device(const Instance& vk, const std::string& wanted);

}  // namespace morph::run
