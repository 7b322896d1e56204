#include "kinds/proposer.h"

namespace morph::kinds::swap_two_functions {
namespace {

using Step = pb::TransformationSwapTwoFunctions;

Checked<> check(const State& state, const Step& step) {
  const Function first = state.module.function(step.function_id1());
  const Function second = state.module.function(step.function_id2());
  REQUIRE(first && second, "no_such_function");
  REQUIRE(first != second, "nothing_would_change");
  REQUIRE(!first.entry() == !second.entry(), "imported_functions_come_first");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  Function first = state.module.function(step.function_id1());
  Function second = state.module.function(step.function_id2());
  if (first.next() == second) std::swap(first, second);
  const Function after_first = first.next();
  state.module.move_function(first, second);
  state.module.move_function(second, after_first);
}

void propose(Proposer& p) {
  Step step;
  step.set_function_id1(p.any_function().id());
  step.set_function_id2(p.any_function().id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Swaps two functions in the module.",
    .why_safe = "The order of functions has no meaning.",
    .sentence = "Swaps the functions {%function_id1} and {%function_id2}.",
    .propose = propose,
    .weight = 2,
});

}  // namespace morph::kinds::swap_two_functions
