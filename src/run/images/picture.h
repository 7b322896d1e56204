#pragma once

#include <string>

#include "run/comparison/outcome.h"

namespace morph::run {

// Eight bits each of red, green, blue and alpha, top row first.
struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  Bytes rgba;
};

// For any output but a buffer. Floats are clamped to [0, 1] and integers to [0, 255]. Layers lie one below another.
Picture picture_of(const Output& output);

std::string encode_png(const Picture& picture);

}  // namespace morph::run
