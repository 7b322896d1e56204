#pragma once

#include "run/vulkan/objects.h"

namespace morph::run {

// The top level of the scene in inputs/scene.h. It is built when `objects` submits its work.
VkAccelerationStructureKHR build_scene(Objects& objects);

}  // namespace morph::run
