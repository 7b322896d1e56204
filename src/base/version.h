#pragma once

namespace morph {

constexpr const char* kVersion = "0.1.0";

}  // namespace morph
