#include "hunt/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <nlohmann/json.hpp>
#include <sstream>

namespace morph::hunt {
namespace {

constexpr size_t kLongestMessage = 400;
constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t end_of_name(std::string_view text, size_t at) {
  while (at < text.size() && is_name_character(text[at])) ++at;
  return at;
}

// The validator ends with the instruction at fault: "%5 = OpPhi %2 %3 %4" or "OpStore %1 %2".
std::string_view without_instruction(std::string_view message) {
  if (const size_t equals = message.find(" = Op"); equals != std::string_view::npos) {
    return message.substr(0, message.rfind(" %", equals));
  }
  const size_t last = message.rfind(" Op");
  const bool has_ids =
      last != std::string_view::npos && message.substr(end_of_name(message, last + 1)).starts_with(" %");
  return has_ids ? message.substr(0, last) : message;
}

// Where the id, number, quoted name or path at `at` ends; `at` if none starts there.
size_t end_of_particular(std::string_view text, size_t at) {
  const char c = text[at];
  const bool starts_word = at == 0 || !is_name_character(text[at - 1]);
  if (c == '%' || text.substr(at).starts_with("0x")) return end_of_name(text, at + 1);
  if (std::isdigit(static_cast<unsigned char>(c)) != 0) {
    return std::min(text.size(), text.find_first_not_of("0123456789", at));
  }
  if (c == '\'' && (at == 0 || text[at - 1] == ' ')) {
    const size_t close = text.find('\'', at + 1);
    return close == std::string_view::npos ? at : close + 1;
  }
  if (c == '/' && starts_word && end_of_name(text, at + 1) > at + 1) {
    return std::min(text.size(), text.find_first_of(" :\")", at));
  }
  return at;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string kept;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    if (text.substr(at).starts_with("\033[")) at = std::min(text.size(), text.find_first_of(kLetters, at));
    if ((c >= ' ' && c != 0x7f) || c == '\n' || c == '\t') kept += static_cast<char>(c);
  }
  return nlohmann::json::parse(nlohmann::json(kept).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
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

bool mentions_any(std::string text, std::span<const std::string_view> phrases) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text.find(phrase) != std::string::npos; });
}

std::string telling_line(const std::string& output) {
  constexpr std::array<std::string_view, 5> kAlarms = {"error", "assert", "fatal", "panicked", "what():"};
  constexpr std::array<std::string_view, 2> kNoise = {"warning", "traceback"};
  std::string last;
  for (const std::string& line : lines_of(output)) {
    const size_t start = line.find_first_not_of(" \t");
    if (start == std::string::npos || line.starts_with("terminate called after")) continue;
    if (mentions_any(line.substr(0, start + 20), kNoise)) continue;
    last = line.substr(start, kLongestMessage);
    if (mentions_any(line, kAlarms)) break;
  }
  return printable(last);
}

std::string generalised(std::string_view message) {
  const std::string_view text = without_instruction(message);
  std::string general;
  for (size_t at = 0; at < text.size();) {
    const size_t end = end_of_particular(text, at);
    if (end == at) {
      general += text[at++];
      continue;
    }
    // A list of any length becomes one mark.
    const size_t before = general.find_last_not_of(" ,[");
    if (before != std::string::npos && general[before] == '#') general.resize(before);
    general += '#';
    at = end;
  }
  return general;
}

std::string fixed_phrase(const std::string& general) {
  std::string longest;
  for (const std::string& piece : lines_of(replaced(general, "#", "\n"))) {
    if (piece.size() > longest.size()) longest = piece;
  }
  return longest;
}

std::string shell_word(const std::string& text) {
  const bool is_plain = !text.empty() && std::ranges::all_of(text, [](char c) {
    return is_name_character(c) || std::string_view("-+=./:,@").find(c) != std::string_view::npos;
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
