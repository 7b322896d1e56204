#include "analysis/calls.h"
#include "edit/declarations/signature.h"
#include "edit/declarations/variables.h"
#include "edit/values/purity.h"
#include "kinds/value_parts/scratch.h"

namespace morph::kinds::replace_parameter_with_global {
namespace {

using Step = pb::TransformationReplaceParameterWithGlobal;

struct Plan {
  Inst parameter;
  Id pointer_type = 0;
  Id initialiser = 0;
};

Checked<Plan> check(const State& state, const Step& step) {
  const Inst parameter = state.module.def(step.parameter_id());
  REQUIRE_OK(check_parameter_may_go(state, parameter));
  // A compiler may take such a function at its word, and merge two calls that now differ only in the global.
  REQUIRE_SAFE(!is_promised_pure(parameter.function()), "function_is_declared_pure");
  REQUIRE_OK(check_keeps_precision(state, parameter));
  const Plan plan{parameter, find_pointer_type(state.module, spv::StorageClassPrivate, parameter.type_id()),
                  find_zero(state, parameter.type())};
  REQUIRE(plan.pointer_type != 0, "type_missing");
  REQUIRE(plan.initialiser != 0, "constant_missing");
  return plan;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Function function = plan.parameter.function();
  const Id global = step.global_variable_fresh_id();
  const uint32_t word = argument_word(plan.parameter);
  declare_global(module, plan.pointer_type, global, plan.initialiser);
  for (const Inst call : calls_to(function)) {
    Builder(module, call).store(global, call[word]);
    Words operands = call.operands();
    operands.erase(operands.begin() + word);
    module.rewrite(call, spv::OpFunctionCall, operands);
  }
  if (state.facts.is_irrelevant(plan.parameter)) state.facts.irrelevant_pointees.insert(global);
  define_in_body(module, plan.parameter, spv::OpLoad, {global});
  update_function_type(module, function, step.function_type_fresh_id());
}

Ids fresh_ids(const Step& step) { return {step.function_type_fresh_id(), step.global_variable_fresh_id()}; }

void propose(Proposer& p) {
  const Inst parameter =
      p.any_inst({spv::OpFunctionParameter}, [&](Inst inst) { return !check_parameter_may_go(p.state, inst); });
  if (!parameter || p.need_pointer_type(spv::StorageClassPrivate, parameter.type_id()) == 0) return;
  p.need_zero(parameter.type_id());
  Step step;
  step.set_parameter_id(parameter.id());
  step.set_global_variable_fresh_id(p.fresh());
  step.set_function_type_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Passes a value through a new private variable instead of a parameter.",
    .why_safe = "Each caller stores the argument just before the call, and the function loads it first.",
    .sentence = "Passes {%parameter_id} through the private variable {%global_variable_fresh_id}.",
    .propose = propose,
    .weight = 5,
    .follow_ups = "inline_function",
});

}  // namespace morph::kinds::replace_parameter_with_global
