#include <algorithm>

#include "kinds/proposer.h"

namespace morph::kinds::swap_function_variables {
namespace {

using Step = pb::TransformationSwapFunctionVariables;

using Pair = std::pair<Inst, Inst>;

bool is_local_variable(Inst inst) { return inst.is(spv::OpVariable) && !inst.is_global(); }

Checked<Pair> check(const State& state, const Step& step) {
  Inst first = state.module.def(step.result_id1());
  Inst second = state.module.def(step.result_id2());
  REQUIRE(is_local_variable(first) && is_local_variable(second) && first.block() == second.block(),
          "not_variables_of_one_function");
  if (second.precedes(first)) std::swap(first, second);
  // Debug instructions can stand among the variables.
  REQUIRE(
      std::ranges::none_of(state.module.uses(first.id()),
                           [&](Use use) { return use.inst().block() == first.block() && use.inst().precedes(second); }),
      "use_would_precede_definition");
  return Pair{first, second};
}

void apply(State& state, const Step& /*step*/, const Pair& variables) {
  const Position after_second = Position::after(variables.second);
  state.module.move(variables.second, Position::before(variables.first));
  state.module.move(variables.first, after_second);
}

void propose(Proposer& p) {
  const Inst first = p.any_inst({spv::OpVariable}, is_local_variable);
  if (!first) return;
  const Inst second =
      p.any_pointer(first.block().terminator(), [&](Inst inst) { return is_local_variable(inst) && inst != first; });
  Step step;
  step.set_result_id1(first.id());
  step.set_result_id2(second.id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Swaps the declarations of two variables of a function.",
    .why_safe = "Their order has no meaning.",
    .sentence = "Swaps the declarations of {%result_id1} and {%result_id2}.",
    .propose = propose,
    .weight = 3,
});

}  // namespace morph::kinds::swap_function_variables
