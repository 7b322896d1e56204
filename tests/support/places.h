#pragma once

#include <vector>

#include "base/files.h"

namespace morph::test {

// The checkout.
Path source_folder();
// The built spirv-morph.
Path program();
// The .spv files in shaders/, sorted.
std::vector<Path> bundled_shaders();

}  // namespace morph::test
