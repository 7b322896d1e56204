#include <algorithm>
#include <set>

#include "kinds/proposer.h"

namespace morph::kinds::swap_two_functions {
namespace {

using Step = pb::TransformationSwapTwoFunctions;

// An instruction between functions can name only what comes before it, and be named only by what comes after.
bool keeps_trailers_in_order(Function first, Function second) {
  const Module& module = first.module();
  if (std::ranges::all_of(module.functions(), [](Function function) { return function.trailer().empty(); }))
    return true;
  std::vector<Function> order = module.functions().to_vector();
  std::iter_swap(std::ranges::find(order, first), std::ranges::find(order, second));
  std::set<FunctionHandle> passed_functions;
  std::set<InstHandle> passed_trailers;
  const auto is_passed = [&](Inst inst) {
    return passed_functions.contains(inst.function().handle()) || passed_trailers.contains(inst.handle());
  };
  for (const Function function : order) {
    passed_functions.insert(function.handle());
    for (const Inst inst : function.trailer()) {
      for (uint32_t word = 0; word < inst.size(); ++word) {
        if (inst.is_id(word) && inst.def(word).function() && !is_passed(inst.def(word))) return false;
      }
      if (std::ranges::any_of(module.uses(inst.id()), is_passed, &Use::inst)) return false;
      passed_trailers.insert(inst.handle());
    }
  }
  return true;
}

Checked<> check(const State& state, const Step& step) {
  const Function first = state.module.function(step.function_id1());
  const Function second = state.module.function(step.function_id2());
  REQUIRE(first && second, "no_such_function");
  REQUIRE(first != second, "nothing_would_change");
  REQUIRE(!first.entry() == !second.entry(), "imported_functions_come_first");
  REQUIRE(keeps_trailers_in_order(first, second), "use_would_precede_definition");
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
