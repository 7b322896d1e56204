#include "hunt/targets/observation.h"

#include <algorithm>

#include "hunt/text/messages.h"

namespace morph::hunt {

std::optional<Verdict> failure_named(std::string_view name) {
  const auto* found = std::ranges::find(kVerdictNames, name);
  const Symptom symptom{static_cast<Verdict>(found - kVerdictNames.begin())};
  return found != kVerdictNames.end() && symptom.is_failure() ? std::optional(symptom.verdict) : std::nullopt;
}

bool Symptom::matches(const Symptom& other) const {
  return is_same_sort_as(other) && are_same_message(signature, other.signature);
}

std::optional<Symptom> common_symptom(const Symptom& first, const Symptom& second) {
  if (first.matches(second)) return Symptom{second.verdict, first.signature, first.is_pinpointed};
  if (first.verdict != second.verdict || !first.is_failure()) return std::nullopt;
  const auto common = common_message(first.signature, second.signature);
  return common ? std::optional(Symptom{first.verdict, *common}) : std::nullopt;
}

}  // namespace morph::hunt
