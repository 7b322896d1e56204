#pragma once

#include "run/vulkan/device.h"

namespace morph::run {

// Throws Error, naming the first feature or limit that keeps the device from taking this shader.
void require_support(const Device& device, const Module& module, const Interface& interface, const Inputs& inputs);

// The part of that for the shapes and types of cooperative matrices.
void require_matrix_support(const Device& device, const Module& module, const Interface& interface,
                            const Inputs& inputs);

bool has_cooperative_matrices(const Module& module);

}  // namespace morph::run
