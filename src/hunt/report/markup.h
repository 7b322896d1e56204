#pragma once

#include <string>
#include <string_view>

namespace morph::hunt {

// Safe as text or as a quoted attribute, in HTML and in XML.
std::string escaped(std::string_view text);

// A table with the original on the left and the variant on the right, from the hunks of a unified diff.
std::string side_by_side(const std::string& diff);

}  // namespace morph::hunt
