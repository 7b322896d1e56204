#pragma once

#include <vector>

#include "spirv/words.h"

namespace morph {

// What a target takes, so that a variant may ask for more than its original does. By default, nothing more.
struct Features {
  // As in a module's header.
  Word highest_version = 0;
  std::vector<Word> capabilities;
};

}  // namespace morph
