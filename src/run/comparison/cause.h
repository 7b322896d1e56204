#pragma once

#include <cstdint>
#include <string_view>

namespace morph::run {

enum class Cause : uint8_t {
#define CAUSE(enumerator, name, words) enumerator,
#include "run/comparison/causes.def"
#undef CAUSE
};

// As in JSON output.
std::string_view cause_name(Cause cause);
// For printing only.
std::string_view cause_words(Cause cause);

}  // namespace morph::run
