#pragma once

#include <optional>

#include "kinds/value_parts/synonym_steps.h"

// What the kinds that wrap a value in a newer instruction share.
namespace morph::kinds {

// The value of a relevant boolean constant, or of a synonym of one.
std::optional<bool> known_truth(const State& state, Inst condition);
// Such a condition, which is available before `site`. 0 if none can be declared.
Id any_known_condition(Proposer& p, Inst site);

// Whether a synonym of the value, which is small data, may be computed before `site`.
Refusal check_synonym_of(const State& state, Inst value, Inst site);

// Few operands are arrays or structs, so this mostly builds one around a subject.
struct Aggregate {
  // May be nothing.
  Inst whole;
  // Leads to the subject's value.
  Words path;
};
Aggregate aggregate_around(Proposer& p, const Subject& subject);

}  // namespace morph::kinds
