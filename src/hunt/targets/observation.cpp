#include "hunt/targets/observation.h"

#include <algorithm>

namespace morph::hunt {

std::optional<Verdict> failure_named(std::string_view name) {
  const auto* found = std::ranges::find(kVerdictNames, name);
  const Symptom symptom{static_cast<Verdict>(found - kVerdictNames.begin())};
  return found != kVerdictNames.end() && symptom.is_failure() ? std::optional(symptom.verdict) : std::nullopt;
}

}  // namespace morph::hunt
