#pragma once

#include <cstdint>
#include <string_view>

namespace morph {

// Parsers spend stack or memory on each level and each entry, so this quick pass comes first. Throws Error, with the
// reason alone, if the text is in a wide encoding or nested too deeply, or a member of its outermost object has more
// than `max_entries`.
void check_json_shape(std::string_view text, size_t max_entries = SIZE_MAX);

// For a parser that would take a null for zero. Throws Error, with the reason alone.
void check_json_has_no_null(std::string_view text);

}  // namespace morph
