#include "base/json_shape.h"

#include "base/error.h"

namespace morph {

void check_json_shape(std::string_view text, size_t max_entries) {
  constexpr int64_t kMaxJsonDepth = 32;
  int64_t depth = 0;
  size_t entries = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      // A comment may hold a lone quote.
      in_string = c != '"' && c != '\n';
      if (c == '\\') ++at;
    } else if (c == '"') {
      in_string = true;
    } else if (c == '[' || c == '{') {
      if (++depth > kMaxJsonDepth) fail("it is nested more than {} deep", kMaxJsonDepth);
      if (depth == 2) entries = 1;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && depth == 2 && ++entries > max_entries) {
      fail("it lists more than the limit of {} entries", max_entries);
    }
  }
}

}  // namespace morph
