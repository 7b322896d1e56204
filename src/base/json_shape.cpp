#include "base/json_shape.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"

namespace morph {
namespace {

// Calls `visit` with the place of each character outside strings.
template <typename Visit>
void for_each_bare_character(std::string_view text, Visit visit) {
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      // A comment may hold a lone quote.
      in_string = c != '"' && c != '\n';
      if (c == '\\') ++at;
    } else if (c == '"') {
      in_string = true;
    } else {
      visit(at);
    }
  }
}

}  // namespace

void check_json_shape(std::string_view text, size_t max_entries) {
  constexpr int64_t kMaxJsonDepth = 32;
  if (const std::string_view encoding = wide_encoding_of(text); !encoding.empty()) {
    fail("it is text in {}; save it as UTF-8", encoding);
  }
  int64_t depth = 0;
  size_t entries = 0;
  for_each_bare_character(text, [&](size_t at) {
    const char c = text[at];
    if (c == '[' || c == '{') {
      if (++depth > kMaxJsonDepth) fail("it is nested more than {} deep", kMaxJsonDepth);
      if (depth == 2) entries = 1;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && depth == 2 && ++entries > max_entries) {
      fail("it lists more than the limit of {} entries", max_entries);
    }
  });
}

void check_json_has_no_null(std::string_view text) {
  for_each_bare_character(text, [&](size_t at) {
    if (text[at] != 'n' || !text.substr(at).starts_with("null")) return;
    const std::string_view before = text.substr(0, at);
    // Some parsers take a name without quotes, and one may end in "_null".
    if (before.ends_with('_')) return;
    fail("line {} has a null; give a value, or leave the field out", std::ranges::count(before, '\n') + 1);
  });
}

}  // namespace morph
