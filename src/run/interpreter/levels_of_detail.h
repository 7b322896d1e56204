#pragma once

#include "run/interpreter/images.h"

namespace morph::run::interpreter {

// The levels that a sample may read.
struct LevelChoice {
  uint32_t ours = 0;
  uint32_t lowest = 0;
  uint32_t highest = 0;
  // Undefined if the level of detail is.
  Mark mark = 0;
};

LevelChoice choose_level(const ImageAccess& access, const Image& image, const Invocation& self);

}  // namespace morph::run::interpreter
