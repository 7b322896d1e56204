#include "hunt/text/messages.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

constexpr size_t kLongestMessage = 400;
constexpr size_t kMostVaryingWords = 2;
constexpr size_t kShortestHash = 6;
// Without a digit, it could be a word such as "decade".
constexpr size_t kShortestHashOfLetters = 8;
constexpr size_t kShortestTemporaryName = 8;
constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kEndsOfPath = " \t:\"'`(),[]";

constexpr std::array<std::string_view, 8> kAlarms = {"error",   "assert",       "fatal",       "panic",
                                                     "what():", "check failed", "unreachable", "memory allocation of"};
constexpr std::array<std::string_view, 5> kAsides = {"warning", "warn", "note", "remark", "traceback"};

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool is_name_character(char c) { return is_alphanumeric(c) || c == '_'; }

std::string in_lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

size_t end_of_name(std::string_view text, size_t at) {
  while (at < text.size() && is_name_character(text[at])) ++at;
  return at;
}

size_t end_of_run(std::string_view text, size_t at, std::string_view characters) {
  return std::min(text.size(), text.find_first_not_of(characters, at));
}

size_t first_whole_phrase(std::string_view text, std::span<const std::string_view> phrases) {
  size_t first = kNowhere;
  for (const std::string_view phrase : phrases) {
    for (size_t at = text.find(phrase); at < first; at = text.find(phrase, at + 1)) {
      const size_t end = at + phrase.size();
      if ((at == 0 || !is_name_character(text[at - 1])) && end_of_name(text, end) == end) first = at;
    }
  }
  return first;
}

// A warning may well speak of an error, so the severity that comes first decides.
bool is_aside(const std::string& line) {
  const std::string text = in_lower_case(line);
  const size_t aside = first_whole_phrase(text, kAsides);
  return aside != kNowhere && first_whole_phrase(text, kAlarms) > aside && text.find("panicked") > aside &&
         text.find("assertion") > aside;
}

// The validator ends with the instruction at fault: "%5 = OpPhi %2 %3 %4" or "OpStore %1 %2".
std::string_view without_instruction(std::string_view message) {
  if (const size_t equals = message.find(" = Op"); equals != kNowhere) {
    return message.substr(0, message.rfind(" %", equals));
  }
  const size_t last = message.rfind(" Op");
  const bool has_ids = last != kNowhere && message.substr(end_of_name(message, last + 1)).starts_with(" %");
  return has_ids ? message.substr(0, last) : message;
}

// Each of these gives the end of what starts at `at`, or `at` if that is something else.

size_t end_of_quotation(std::string_view text, size_t at) {
  const size_t close = text[at] == '`' ? text.find_first_of("`'", at + 1) : text.find(text[at], at + 1);
  return close == kNowhere ? at : close + 1;
}

size_t end_of_hash(std::string_view text, size_t at) {
  const size_t end = end_of_run(text, at, "0123456789abcdefABCDEF-");
  const std::string_view run = text.substr(at, end - at);
  const bool is_long = run.size() >= (run.find_first_of(kDigits) != kNowhere ? kShortestHash : kShortestHashOfLetters);
  return is_long && text[at] != '-' && (end == text.size() || !is_alphanumeric(text[end])) ? end : at;
}

size_t end_of_file_name(std::string_view text, size_t at) {
  const std::string_view word = text.substr(at, text.find_first_of(kEndsOfPath, at) - at);
  const size_t slash = word.find('/');
  const bool is_path = slash == 0 ? end_of_name(word, 1) > 1 : slash != kNowhere && word.find('.') < word.size() - 1;
  const bool is_temporary = (word.starts_with("tmp") || word.starts_with("temp") || word.starts_with(".tmp")) &&
                            word.size() >= kShortestTemporaryName &&
                            end_of_run(word, 0, "abcdefghijklmnopqrstuvwxyz") < word.size() - 1;
  return is_path || is_temporary ? at + word.size() : at;
}

size_t end_of_number(std::string_view text, size_t at) {
  size_t end = end_of_run(text, at, kDigits);
  if (end == at) return at;
  if (text.substr(end).starts_with('.') && end_of_run(text, end + 1, kDigits) > end + 1) {
    end = end_of_run(text, end + 1, kDigits);
  }
  // A time may change its unit from run to run.
  const size_t unit = end + (text.substr(end).starts_with(' ') ? 1 : 0);
  for (const std::string_view name : {"ns", "us", "µs", "ms", "s"}) {
    const size_t after = unit + name.size();
    if (text.substr(unit).starts_with(name) && end_of_name(text, after) == after) return after;
  }
  return end;
}

size_t end_of_particular(std::string_view text, size_t at) {
  const char c = text[at];
  const char before = at == 0 ? ' ' : text[at - 1];
  if (c == '%' || text.substr(at).starts_with("0x")) return end_of_name(text, at + 1);
  if ((c == '\'' || c == '"' || c == '`') && before == ' ') return end_of_quotation(text, at);
  size_t end = kEndsOfPath.find(before) != kNowhere || before == '=' ? end_of_file_name(text, at) : at;
  if (end == at && !is_alphanumeric(before)) end = end_of_hash(text, at);
  return end == at ? end_of_number(text, at) : end;
}

std::vector<std::string> words_of(const std::string& text) { return lines_of(replaced(text, " ", "\n")); }

bool is_source_file(std::string_view path) {
  constexpr std::array<std::string_view, 15> kExtensions = {
      ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inl", ".inc", ".rs", ".go", ".mm", ".py", ".zig", ".swift"};
  constexpr std::array<std::string_view, 3> kStandardLibraries = {"/rustc/", "library/core/", "include/c++"};
  return std::ranges::any_of(kExtensions, [&](std::string_view extension) { return path.ends_with(extension); }) &&
         !mentions_any(std::string(path), kStandardLibraries);
}

}  // namespace

bool mentions_any(std::string text, std::span<const std::string_view> phrases) {
  text = in_lower_case(std::move(text));
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text.find(phrase) != kNowhere; });
}

bool has_whole_phrase(std::string text, std::span<const std::string_view> phrases) {
  return first_whole_phrase(in_lower_case(std::move(text)), phrases) != kNowhere;
}

bool is_alarm(const std::string& line) { return mentions_any(line, kAlarms) && !is_aside(line); }

std::string telling_line(const std::string& output) {
  constexpr std::array<std::string_view, 6> kLastWords = {"assertion", "panicked at", "fatal",
                                                          "what():",   "sanitizer: ", "internal compiler error"};
  std::string last;
  std::string first_alarm;
  const std::vector<std::string> lines = lines_of(printable(output));
  for (size_t at = 0; at < lines.size(); ++at) {
    const size_t start = lines[at].find_first_not_of(" \t");
    if (start == kNowhere || lines[at].starts_with("terminate called after") || is_aside(lines[at])) continue;
    last = lines[at].substr(start, kLongestMessage);
    if (!is_alarm(last)) continue;
    // Rust gives a panic's reason on a line of its own.
    if (last.ends_with(':') && at + 1 < lines.size()) last += " " + lines[at + 1].substr(0, kLongestMessage);
    // A compiler may go on after an error, but not after one of these.
    if (mentions_any(last, kLastWords)) return printable(last);
    if (first_alarm.empty()) first_alarm = last;
  }
  return printable(first_alarm.empty() ? last : first_alarm);
}

std::optional<SourceLocation> source_location(const std::string& line) {
  if (!is_alarm(line)) return std::nullopt;
  // As in "a.c:12", "a.c(12)" and "file a.c, line 12".
  const std::string text = replaced(line, ", line ", ":");
  for (size_t end = text.find_first_of(":("); end != kNowhere; end = text.find_first_of(":(", end + 1)) {
    const size_t start = end == 0 ? 0 : text.find_last_of(kEndsOfPath, end - 1) + 1;
    const std::string path = text.substr(start, end - start);
    const std::string number = text.substr(end + 1, end_of_run(text, end + 1, kDigits) - end - 1);
    if (!number.empty() && is_source_file(path))
      return SourceLocation{path.substr(path.find_last_of("/\\") + 1), number};
  }
  return std::nullopt;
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
    if (before != kNowhere && general[before] == '#') general.resize(before);
    general += '#';
    at = end;
  }
  return general;
}

std::string without_names(const std::string& general, const std::vector<std::string>& names) {
  std::vector<std::string> words = words_of(general);
  for (const std::string& name : names) {
    const std::string stem = generalised(name.substr(0, end_of_name(name, 0)));
    if (stem.empty() || stem == "#") continue;
    for (std::string& word : words) {
      if (first_whole_phrase(word, std::array<std::string_view, 1>{stem}) != kNowhere) word = kAnyWord;
    }
  }
  return fmt::to_string(fmt::join(words, " "));
}

bool are_same_message(const std::string& first, const std::string& second) {
  if (first == second) return true;
  if (first.find(kAnyWord) == kNowhere && second.find(kAnyWord) == kNowhere) return false;
  return std::ranges::equal(words_of(first), words_of(second), [](const std::string& a, const std::string& b) {
    return a == b || a == kAnyWord || b == kAnyWord;
  });
}

std::optional<std::string> common_message(const std::string& first, const std::string& second) {
  std::vector<std::string> words = words_of(first);
  const std::vector<std::string> others = words_of(second);
  if (words.size() != others.size()) return std::nullopt;
  size_t varying = 0;
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at] == others[at] || words[at] == kAnyWord) continue;
    words[at] = kAnyWord;
    ++varying;
  }
  if (varying > kMostVaryingWords || 2 * varying >= words.size()) return std::nullopt;
  return fmt::to_string(fmt::join(words, " "));
}

std::string fixed_phrase(const std::string& general) {
  std::string longest;
  for (const std::string& piece : lines_of(replaced(replaced(general, kAnyWord, "#"), "#", "\n"))) {
    if (piece.size() > longest.size()) longest = piece;
  }
  return longest;
}

}  // namespace morph::hunt
