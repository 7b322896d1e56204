#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Reading a compiler's messages: which line matters, and what in it is the same each time that one bug shows.
namespace morph::hunt {

// In a generalised message, it matches whichever word another has in its place.
constexpr std::string_view kAnyWord = "<any>";

// Both ignore case. The phrases are in lower case.
bool mentions_any(std::string text, std::span<const std::string_view> phrases);
// Not as part of a longer word or name.
bool has_whole_phrase(std::string text, std::span<const std::string_view> phrases);

// Whether the line reports an error, a failed assertion or a panic.
bool is_alarm(const std::string& line);
// The line of a compiler's output that says what went wrong. Empty if there are only warnings.
std::string telling_line(const std::string& output);

struct SourceLocation {
  // Without its folders, which differ between builds.
  std::string file;
  std::string line;
};
// The place in the compiler's own source that an alarm names. One in a standard library says nothing, and is left out.
std::optional<SourceLocation> source_location(const std::string& line);

// The message with '#' for each id, number, time, hash, quoted name, path and temporary name, and without a quoted
// instruction at its end.
std::string generalised(std::string_view message);

// The rest take generalised messages.

// With kAnyWord for each word that is one of the names, or starts with one as a mangled name does.
std::string without_names(const std::string& general, const std::vector<std::string>& names);
bool are_same_message(const std::string& first, const std::string& second);
// With kAnyWord where they differ. Nothing if that is in more than a word or two.
std::optional<std::string> common_message(const std::string& first, const std::string& second);
// The longest piece that every instance of it contains.
std::string fixed_phrase(const std::string& general);

}  // namespace morph::hunt
