#include "engine/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "spirv/tools.h"

namespace morph {
namespace {

using Lines = std::vector<std::string>;
using LinePair = std::pair<size_t, size_t>;
constexpr size_t kNoLine = SIZE_MAX;

Lines instruction_lines(const Words& module) {
  Lines lines;
  std::istringstream text(disassemble(module));
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with(';')) lines.push_back(line);
  }
  return lines;
}

// The longest run, in the order of both sides, of the lines that each side has once within the range.
std::vector<LinePair> anchors(const Lines& a, const Lines& b, LinePair from, LinePair to) {
  struct Seen {
    size_t in_a = 0;
    size_t in_b = 0;
    size_t line_in_b = 0;
  };
  std::unordered_map<std::string_view, Seen> seen;
  for (size_t i = from.first; i < to.first; ++i) ++seen[a[i]].in_a;
  for (size_t j = from.second; j < to.second; ++j) {
    ++seen[b[j]].in_b;
    seen[b[j]].line_in_b = j;
  }
  std::vector<LinePair> unique;
  std::vector<size_t> previous;
  // By length: the pair that ends the best run of that length.
  std::vector<size_t> ends;
  for (size_t i = from.first; i < to.first; ++i) {
    const Seen& line = seen[a[i]];
    if (line.in_a != 1 || line.in_b != 1) continue;
    const auto slot =
        std::ranges::lower_bound(ends, line.line_in_b, {}, [&](size_t end) { return unique[end].second; });
    previous.push_back(slot == ends.begin() ? kNoLine : *(slot - 1));
    (slot == ends.end() ? ends.emplace_back() : *slot) = unique.size();
    unique.emplace_back(i, line.line_in_b);
  }
  std::vector<LinePair> run;
  for (size_t at = ends.empty() ? kNoLine : ends.back(); at != kNoLine; at = previous[at]) run.push_back(unique[at]);
  std::ranges::reverse(run);
  return run;
}

// For each line of `a`, the line of `b` that it became, if any.
std::vector<size_t> align(const Lines& a, const Lines& b) {
  std::vector<size_t> match(a.size(), kNoLine);
  std::vector<std::pair<LinePair, LinePair>> gaps = {{{0, 0}, {a.size(), b.size()}}};
  while (!gaps.empty()) {
    LinePair from = gaps.back().first;
    LinePair to = gaps.back().second;
    gaps.pop_back();
    const auto open = [&] { return from.first < to.first && from.second < to.second; };
    while (open() && a[from.first] == b[from.second]) match[from.first++] = from.second++;
    while (open() && a[to.first - 1] == b[to.second - 1]) match[--to.first] = --to.second;
    const std::vector<LinePair> run = open() ? anchors(a, b, from, to) : std::vector<LinePair>();
    for (const LinePair& anchor : run) {
      match[anchor.first] = anchor.second;
      gaps.emplace_back(std::exchange(from, {anchor.first + 1, anchor.second + 1}), anchor);
    }
    if (!run.empty()) gaps.emplace_back(from, to);
  }
  return match;
}

}  // namespace

std::vector<DiffLine> diff_modules(const Words& before, const Words& after) {
  const Lines a = instruction_lines(before);
  const Lines b = instruction_lines(after);
  const std::vector<size_t> match = align(a, b);
  std::vector<DiffLine> lines;
  size_t j = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    while (match[i] != kNoLine && j < match[i]) lines.push_back({'+', b[j++]});
    lines.push_back({match[i] == kNoLine ? '-' : ' ', a[i]});
    if (match[i] != kNoLine) ++j;
  }
  while (j < b.size()) lines.push_back({'+', b[j++]});
  return lines;
}

std::string unified_diff(const std::vector<DiffLine>& lines, size_t context) {
  std::vector<bool> shown(lines.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].mark == ' ') continue;
    for (size_t near = i - std::min(i, context); near <= i + context && near < lines.size(); ++near) shown[near] = true;
  }
  std::string text;
  LinePair at = {1, 1};
  for (size_t i = 0; i < lines.size();) {
    const LinePair start = at;
    const bool is_hunk = shown[i];
    std::string hunk;
    for (; i < lines.size() && shown[i] == is_hunk; ++i) {
      at.first += lines[i].mark != '+' ? 1U : 0U;
      at.second += lines[i].mark != '-' ? 1U : 0U;
      if (is_hunk) hunk += lines[i].mark + lines[i].text + '\n';
    }
    if (!is_hunk) continue;
    text += fmt::format("@@ -{},{} +{},{} @@\n{}", start.first, at.first - start.first, start.second,
                        at.second - start.second, hunk);
  }
  return text;
}

}  // namespace morph
