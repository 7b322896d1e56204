#pragma once

#include <utility>

namespace morph {

// Why a step does not apply: a name in lower_case that reads on its own. Nothing, as a result, means no objection.
struct Refusal {
  const char* name = nullptr;
  explicit operator bool() const { return name != nullptr; }
};

// The plan of a kind whose check finds nothing that its effect needs.
struct Nothing {};

// What a check found, or its refusal.
template <typename Plan = Nothing>
struct Checked {
  Checked(Plan found) : plan(std::move(found)) {}
  Checked(Refusal reason) : refusal(reason) {}

  Plan plan{};
  Refusal refusal;
};

}  // namespace morph

// For a rule without which the module would be invalid, or the step meaningless.
#define REQUIRE(condition, name)                     \
  do {                                               \
    if (!(condition)) return ::morph::Refusal{name}; \
  } while (false)

// For a rule without which the step is risky: valid, but it may change the result. It reads the variable `state`.
#define REQUIRE_SAFE(condition, rule) REQUIRE_SAFE_SINCE(0, condition, rule)

// The same, for a rule that came after its kind was released. See kRulesEdition.
#define REQUIRE_SAFE_SINCE(edition, condition, rule) REQUIRE((condition) || state.tolerates(rule, edition), rule)

// Passes on the refusal of a shared check.
#define REQUIRE_OK(check)                                         \
  do {                                                            \
    if (const ::morph::Refusal refused = (check)) return refused; \
  } while (false)
