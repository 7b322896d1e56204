#pragma once

#include <optional>
#include <string>

#include "ir/module.h"

// SPIR-V keeps each image, sampler and sampled image in the block of its users. The validator checks that only for the
// result of OpSampledImage, and drivers crash on the others.
namespace morph {

// Whether an instruction in a block makes one of those.
bool is_image_value(Inst inst);

// Names one that the variant uses in another block, unless the original already has such a use.
std::optional<std::string> stray_image_error(const Module& variant, const Module& original);

}  // namespace morph
