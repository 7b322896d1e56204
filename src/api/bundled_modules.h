#pragma once

#include <vector>

#include "spirv/words.h"

namespace morph {

// The modules in shaders/, in the order of their names. They are compiled in, so that the library needs no files.
std::vector<Words> bundled_modules();

}  // namespace morph
