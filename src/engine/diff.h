#pragma once

#include <string>
#include <vector>

#include "spirv/words.h"

namespace morph {

struct DiffLine {
  // ' ', '-' or '+'.
  char mark;
  std::string text;
};

// Two modules' disassembly, aligned. Steps keep ids, so the lines that define one anchor the alignment.
std::vector<DiffLine> diff_modules(const Words& before, const Words& after);

// The changes, with a few lines around each, as `diff -u` prints its hunks.
std::string unified_diff(const std::vector<DiffLine>& lines, size_t context = 3);

}  // namespace morph
