#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Text that comes from compilers and shaders, on its way into terminals, scripts and reports.
namespace morph::hunt {

// Valid UTF-8 with no colour codes, and no control character but tab and line feed.
std::string printable(std::string_view text);

std::vector<std::string> lines_of(const std::string& text);

std::string replaced(std::string text, std::string_view from, std::string_view to);

// As one word for a POSIX shell.
std::string shell_word(const std::string& text);
std::string shell_words(const std::vector<std::string>& words);

// Such as "1 step" or "1,204 steps".
std::string counted(uint64_t count, std::string_view noun);
std::string with_commas(uint64_t number);
// Such as "35s", "9m05s" or "2h10m".
std::string duration_text(double seconds);

}  // namespace morph::hunt
