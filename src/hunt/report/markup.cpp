#include "hunt/report/markup.h"

#include <fmt/format.h>

#include <algorithm>

#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

constexpr size_t kMostDiffLines = 400;

class DiffTable {
 public:
  void add(const std::string& line) {
    if (line.empty()) return;
    if (line[0] == '-' || line[0] == '+') return (line[0] == '-' ? removed_ : added_).push_back(line.substr(1));
    flush();
    rows_ += line[0] == '@' ? fmt::format("<tr class=hunk><td colspan=2>{}</tr>", escaped(line))
                            : fmt::format("<tr><td>{0}<td>{0}</tr>", escaped(line.substr(1)));
  }

  std::string rows() {
    flush();
    return rows_;
  }

 private:
  void flush() {
    const auto cell = [](const std::vector<std::string>& lines, size_t at, const char* look) {
      return at < lines.size() ? fmt::format("<td class={}>{}", look, escaped(lines[at])) : "<td class=gap>";
    };
    for (size_t at = 0; at < std::max(removed_.size(), added_.size()); ++at) {
      rows_ += "<tr>" + cell(removed_, at, "old") + cell(added_, at, "new") + "</tr>";
    }
    removed_.clear();
    added_.clear();
  }

  std::vector<std::string> removed_;
  std::vector<std::string> added_;
  std::string rows_;
};

}  // namespace

std::string escaped(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  std::string safe;
  for (const char c : is_ascii ? std::string(text) : printable(text)) {
    const bool is_special = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    safe += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return safe;
}

std::string side_by_side(const std::string& diff) {
  const std::vector<std::string> lines = lines_of(diff);
  DiffTable table;
  for (size_t at = 0; at < std::min(lines.size(), kMostDiffLines); ++at) table.add(lines[at]);
  if (lines.size() > kMostDiffLines)
    table.add(fmt::format("@@ {} more lines are in variant.diff @@", lines.size() - kMostDiffLines));
  return fmt::format("<table class=diff><tr><th>Original<th>Variant</tr>{}</table>", table.rows());
}

}  // namespace morph::hunt
