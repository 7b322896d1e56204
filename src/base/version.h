#pragma once

namespace morph {

constexpr const char* kVersion = "0.2.0";

}  // namespace morph
