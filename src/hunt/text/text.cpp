#include "hunt/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <sstream>

namespace morph::hunt {
namespace {

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

std::string as_valid_utf8(std::string_view text) {
  return nlohmann::json::parse(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

// The bytes of the control character or colour code that valid UTF-8 starts with. 0 if there is none.
size_t length_of_control(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  // Terminals take U+009B for ESC [, and the others from U+0080 to U+009F for more such pairs.
  if (text.starts_with("\033[") || text.starts_with("\xC2\x9B")) {
    return std::min(text.size() - 1, text.find_first_of(kLetters)) + 1;
  }
  if (first == 0xC2) return static_cast<unsigned char>(text[1]) < 0xA0 ? 2 : 0;
  return (first < ' ' && first != '\n' && first != '\t') || first == 0x7f ? 1 : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  // First, so that what is left on both sides of a dropped byte cannot join into a control character.
  const std::string valid = as_valid_utf8(text);
  std::string kept;
  for (size_t at = 0; at < valid.size();) {
    const size_t control = length_of_control(std::string_view(valid).substr(at));
    if (control == 0) kept += valid[at];
    at += std::max<size_t>(control, 1);
  }
  return kept;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string shell_word(const std::string& text) {
  const bool is_plain = !text.empty() && std::ranges::all_of(text, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=./:,@").find(c) != std::string_view::npos;
  });
  return is_plain ? text : "'" + replaced(text, "'", "'\\''") + "'";
}

std::string shell_words(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return fmt::to_string(fmt::join(quoted, " "));
}

std::string with_commas(uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string duration_text(double seconds) {
  // It may come from a damaged file.
  const auto whole = static_cast<uint32_t>(seconds > 0 ? std::min<double>(seconds, UINT32_MAX) : 0);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace morph::hunt
