#pragma once

#include "spirv/words.h"

namespace morph {

// Whether a module that declares one capability has the other, as Geometry brings Shader.
bool capability_implies(Word declared, Word wanted);

}  // namespace morph
