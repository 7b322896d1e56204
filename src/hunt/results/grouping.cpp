#include "hunt/results/grouping.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "hunt/results/traits.h"
#include "hunt/targets/diagnosis.h"
#include "hunt/text/messages.h"
#include "hunt/text/text.h"
#include "spirv/grammar.h"

namespace morph::hunt {
namespace {

// The validator's words for one fault depend on which instruction uses the id.
constexpr std::array<std::string_view, 2> kUndefinedId = {"not been defined", "requires a previous definition"};

bool is_undefined_id(const Finding& finding) {
  return finding.verdict == Verdict::InvalidOutput && mentions_any(finding.signature, kUndefinedId);
}

// Any pass that puts a constant in the place of an index can break this rule, and none of them knows of it.
bool is_negative_index(const Finding& finding) {
  return finding.verdict == Verdict::InvalidOutput && finding.signature.ends_with("may not have a negative value");
}

// The validator names the instruction or decoration that breaks a rule, and one fault can hit several.
std::string broken_rule(const Finding& finding) {
  std::string rule;
  for (const std::string& word : lines_of(replaced(finding.signature, " ", "\n"))) {
    const bool is_in_module = finding.reduced && std::ranges::binary_search(finding.reduced->traits, word);
    const bool is_name = !rule.empty() && op_info("Op" + word) != nullptr;
    rule += is_name || (is_in_module && !word.starts_with("Op")) ? "# " : word + " ";
  }
  return rule;
}

bool have_one_symptom(const Finding& first, const Finding& second) {
  if (first.matches(second) || (is_undefined_id(first) && is_undefined_id(second))) return true;
  return first.verdict == Verdict::InvalidOutput && second.verdict == Verdict::InvalidOutput && !first.pass.empty() &&
         broken_rule(first) == broken_rule(second);
}

// Where the time grows with the module, little can be cut, and what is left says nothing.
bool is_large_hang(const Finding& finding) {
  constexpr uint32_t kLinesOfLargeModule = 100;
  return finding.is_exhaustion() &&
         (finding.reduced ? finding.reduced->lines > kLinesOfLargeModule : finding.awaits_reduction);
}

size_t count_shared(const Traits& first, const Traits& second) {
  Traits shared;
  std::ranges::set_intersection(first, second, std::back_inserter(shared));
  return shared.size();
}

// At least half of all that they have is shared. Reduction may leave a trait or two that the bug does not need.
bool are_alike(const Traits& first, const Traits& second) {
  return 3 * count_shared(first, second) >= first.size() + second.size();
}

// For modules that hold nothing telling. Reduction takes out calls and loops wherever it can.
bool work_alike(const Traits& first, const Traits& second) {
  const Traits one = working_traits(first);
  const Traits other = working_traits(second);
  const auto is_in_one_only = [&](const char* trait) {
    return std::ranges::count(one, trait) != std::ranges::count(other, trait);
  };
  return are_alike(one, other) && !is_in_one_only("a call") && !is_in_one_only("OpLoopMerge");
}

// Those that its bug goes by, whatever else its module holds.
Traits decisive_oddities(const Finding& finding, const Traits& traits) {
  const bool is_wrong_result = finding.verdict == Verdict::WrongResult;
  // Without a pass, a message says more.
  if (finding.pass.empty() && !is_wrong_result) return {};
  Traits found = telling_traits(traits);
  std::erase_if(found, [&](const std::string& trait) { return !points_to_one_fault(trait, is_wrong_result); });
  // It is also the shortest form of any branch that has to stay conditional.
  if (found.size() > 1) std::erase(found, kEqualTargets);
  return found;
}

// The signal and the innermost frame.
std::string top_of_stack(const Finding& finding) { return finding.signature.substr(0, finding.signature.find(" < ")); }

// Within one build an offset or a line tells two bugs apart. Between builds, or under other callers, the modules have
// to.
bool are_at_one_place(const Finding& first, const Finding& second) {
  if (first.matches(second)) return true;
  if (!first.reduced || !second.reduced) return false;
  const Traits one = working_traits(first.reduced->traits);
  const Traits other = working_traits(second.reduced->traits);
  if (first.target.version != second.target.version && lasting_signature(first) == lasting_signature(second)) {
    return are_alike(one, other);
  }
  return !first.pass.empty() && pass_family(first.pass) == pass_family(second.pass) &&
         top_of_stack(first) == top_of_stack(second) && one == other;
}

// If an instruction goes wrong where it fits its type too, its type is not what the bug needs.
Traits needed_beside(Traits traits, const Traits& other) {
  std::erase_if(traits, [&](const std::string& trait) {
    return trait.ends_with(kAgainstType) && !std::ranges::binary_search(other, trait) &&
           std::ranges::binary_search(other, trait.substr(0, trait.size() - kAgainstType.size()));
  });
  return traits;
}

// The less that the symptoms agree, the more the modules have to.
bool are_one_by_modules(const Finding& first, const Traits& first_traits, const Finding& second,
                        const Traits& second_traits) {
  const bool are_wrong_results = first.verdict == Verdict::WrongResult;
  if (are_wrong_results != (second.verdict == Verdict::WrongResult)) return false;
  const Traits first_oddities = decisive_oddities(first, first_traits);
  const Traits second_oddities = decisive_oddities(second, second_traits);
  if (!have_one_symptom(first, second)) {
    // One pass that mishandles one oddity can break its output in many ways. With two, either may be the cause.
    return !first_oddities.empty() && first_oddities == second_oddities;
  }
  if (count_shared(first_oddities, second_oddities) != 0) return true;
  if (are_wrong_results && first_oddities != second_oddities) return false;
  const Traits one = telling_traits(first_traits);
  const Traits other = telling_traits(second_traits);
  if (!first.signature.empty()) {
    if (!one.empty() && !other.empty()) return count_shared(one, other) != 0;
    return !first.has_common_symptom() || work_alike(first_traits, second_traits);
  }
  // A wrong value may need other instructions to reach an output.
  const bool is_nested =
      !one.empty() && !other.empty() && count_shared(one, other) == std::min(one.size(), other.size());
  if (!one.empty() || !other.empty()) return is_nested || are_alike(one, other);
  return work_alike(first_traits, second_traits);
}

bool needs_donation(const Finding& finding) { return std::ranges::binary_search(finding.kinds, "add_function"); }

// Whether `larger` has all that `smaller` takes. Shrinking often leaves a step more than the bug needs.
bool covers(const Finding& larger, const Finding& smaller) {
  if (smaller.reduced && smaller.kinds.empty()) {
    // Such as a reproducer, which has a module and no steps.
    const Traits needed = telling_traits(smaller.reduced->traits);
    return !needed.empty() && std::ranges::includes(telling_traits(larger.novelties), needed);
  }
  // That a target gets one original wrong says nothing about its other failures, unless one pass is behind both.
  if (smaller.kinds.empty() && smaller.pass.empty()) return larger.kinds.empty();
  if (std::ranges::includes(larger.kinds, smaller.kinds)) return true;
  // A donated function can hold what any other kind makes.
  return needs_donation(larger) && !smaller.novelties.empty() &&
         std::ranges::includes(larger.novelties, smaller.novelties);
}

bool needs_less(const Finding& other, const Finding& sighting) {
  if (!other.reduced || !sighting.reduced || !sighting.signature.empty()) return false;
  const Traits fewer = telling_traits(other.reduced->traits);
  const Traits more = telling_traits(sighting.reduced->traits);
  return !fewer.empty() && fewer.size() < more.size() && std::ranges::includes(more, fewer);
}

// What are_one_bug() goes by, as far as one finding can say.
std::string cause_in_words(const Finding& finding) {
  if (!stale_after(finding).empty()) return stale_after(finding);
  if (finding.is_pinpointed || is_negative_index(finding)) return "\n" + lasting_signature(finding);
  const Traits traits = finding.reduced ? telling_traits(finding.reduced->traits) : finding.kinds;
  const Traits oddities = finding.reduced ? decisive_oddities(finding, finding.reduced->traits) : Traits();
  const std::string pass = pass_family(finding.pass) + "\n";
  if (!oddities.empty()) return pass + oddities[0];
  return pass + (finding.signature.empty() ? fmt::to_string(fmt::join(traits, " ")) : finding.signature);
}

}  // namespace

std::string stale_after(const Finding& finding) { return finding.reduced ? finding.reduced->stale_after : ""; }

std::string pass_family(const std::string& pass) {
  if (pass == "ccp" || pass == "fold-spec-const-op-composite") return "simplify-instructions";
  return pass == "loop-unroll-partial" ? "loop-unroll" : pass;
}

bool are_one_bug(const Finding& first, const Finding& second) {
  if (!first.shrunk || !second.shrunk || first.target.name != second.target.name) return false;
  if (is_negative_index(first) && is_negative_index(second)) return true;
  if (!stale_after(first).empty() && stale_after(first) == stale_after(second)) return true;
  // A stack says where a crash is, whichever pass led there. One message can come from bugs in several passes.
  if (first.is_pinpointed && second.is_pinpointed) return are_at_one_place(first, second);
  if (first.is_pinpointed != second.is_pinpointed && !have_one_symptom(first, second)) return false;
  if (pass_family(first.pass) != pass_family(second.pass)) return false;
  if (!first.pass.empty() && is_large_hang(first) && is_large_hang(second)) return true;
  if (first.reduced && second.reduced) {
    return are_one_by_modules(first, needed_beside(first.reduced->traits, second.reduced->traits), second,
                              needed_beside(second.reduced->traits, first.reduced->traits));
  }
  return have_one_symptom(first, second) &&
         (!first.signature.empty() || covers(first, second) || covers(second, first));
}

std::optional<std::string> bug_among(std::span<const Finding> sightings, const Finding& finding) {
  for (const Finding& sighting : sightings) {
    // A module that shows two bugs at once must not make one of them.
    const auto supersedes = [&](const Finding& other) {
      return other.name == sighting.name && needs_less(other, sighting);
    };
    if (are_one_bug(sighting, finding) && std::ranges::none_of(sightings, supersedes)) return sighting.name;
  }
  return std::nullopt;
}

bool is_simpler(const Finding& other, const Finding& kept) {
  if (other.reduced || kept.reduced) {
    const auto size = [](const Finding& finding) {
      return std::pair(finding.rank(), finding.reduced ? finding.reduced->lines : UINT32_MAX);
    };
    return other.reduced && size(other) < size(kept);
  }
  const auto complexity = [](const Finding& finding) {
    return std::pair(needs_donation(finding), finding.kinds.size());
  };
  return other.signature.empty() && complexity(other) < complexity(kept);
}

std::string group_name(const Finding& finding) {
  const uint64_t hash = hash_words(encode_string(cause_in_words(finding)));
  return fmt::format("{}-{}-{:06x}", finding.target.name, verdict_name(finding.verdict),
                     (hash ^ hash >> 32) & 0xffffff);
}

std::string unused_name(const std::string& name, const std::function<bool(const std::string&)>& is_taken) {
  std::string chosen = name;
  for (int number = 2; is_taken(chosen); ++number) chosen = fmt::format("{}-{}", name, number);
  return chosen;
}

std::vector<std::string> novelties_of(const Words& variant, const Words& original) {
  std::vector<std::string> novelties;
  std::ranges::set_difference(spelt_traits_of(variant), spelt_traits_of(original), std::back_inserter(novelties));
  return novelties;
}

}  // namespace morph::hunt
