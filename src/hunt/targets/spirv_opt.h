#pragma once

namespace morph::hunt {

// The pipeline that turns what a front end for HLSL writes into a module that Vulkan takes. No other pass need cope
// with such a module.
constexpr const char* kLegaliseFlag = "--legalize-hlsl";

}  // namespace morph::hunt
