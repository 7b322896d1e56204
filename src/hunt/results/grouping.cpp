#include "hunt/results/grouping.h"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <utility>

#include "hunt/text/text.h"
#include "spirv/tools.h"

namespace morph::hunt {
namespace {

// The validator's words for one fault depend on which instruction uses the id.
constexpr std::array<std::string_view, 2> kUndefinedId = {"not been defined", "requires a previous definition"};

bool is_undefined_id(const Finding& finding) {
  return finding.verdict == Verdict::InvalidOutput && mentions_any(finding.signature, kUndefinedId);
}

bool needs_donation(const Finding& finding) { return std::ranges::binary_search(finding.kinds, "add_function"); }

// Whether `larger` has all that `smaller` takes. Shrinking often leaves a step more than the bug needs.
bool covers(const Finding& larger, const Finding& smaller) {
  // That a target gets one original wrong says nothing about its other failures, unless one pass is behind both.
  if (smaller.kinds.empty() && smaller.pass.empty()) return larger.kinds.empty();
  if (std::ranges::includes(larger.kinds, smaller.kinds)) return true;
  // A donated function can hold what any other kind makes.
  return needs_donation(larger) && !smaller.novelties.empty() &&
         std::ranges::includes(larger.novelties, smaller.novelties);
}

std::set<std::string> opcodes_and_enumerants(const Words& module) {
  std::set<std::string> found;
  for (const std::string& line : lines_of(replaced(disassemble(module), "|", " "))) {
    std::istringstream words(line.substr(0, line.find_first_of(";\"")));
    for (std::string word; words >> word;) {
      if (word[0] >= 'A' && word[0] <= 'Z') found.insert(word);
    }
  }
  return found;
}

}  // namespace

bool are_one_bug(const Finding& first, const Finding& second) {
  if (!first.shrunk || !second.shrunk || first.target.name != second.target.name) return false;
  if (first.telling_pass() != second.telling_pass()) return false;
  if (!first.matches(second)) return is_undefined_id(first) && is_undefined_id(second);
  return !first.signature.empty() || covers(first, second) || covers(second, first);
}

bool is_simpler(const Finding& other, const Finding& kept) {
  const auto complexity = [](const Finding& finding) {
    return finding.signature.empty() ? std::pair(needs_donation(finding), finding.kinds.size())
                                     : std::pair(false, size_t{0});
  };
  return complexity(other) < complexity(kept);
}

std::vector<std::string> novelties_of(const Words& variant, const Words& original) {
  std::vector<std::string> novelties;
  std::ranges::set_difference(opcodes_and_enumerants(variant), opcodes_and_enumerants(original),
                              std::back_inserter(novelties));
  return novelties;
}

}  // namespace morph::hunt
