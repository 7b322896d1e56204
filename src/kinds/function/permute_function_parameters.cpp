#include "analysis/calls.h"
#include "edit/declarations/signature.h"
#include "kinds/value_parts/permutation.h"

namespace morph::kinds::permute_function_parameters {
namespace {

using Step = pb::TransformationPermuteFunctionParameters;

Checked<Function> check(const State& state, const Step& step) {
  const Function function = state.module.function(step.function_id());
  REQUIRE_OK(check_signature_may_change(function));
  REQUIRE_OK(check_permutation(step.permutation(), function.parameters().size()));
  return function;
}

void apply(State& state, const Step& step, const Function& function) {
  Module& module = state.module;
  const std::vector<Inst> parameters = function.parameters();
  for (const uint32_t old : step.permutation()) module.move(parameters[old], Position::after_parameters(function));
  for (const Inst call : calls_to(function)) {
    Words operands = {function.id()};
    for (const uint32_t old : step.permutation()) operands.push_back(call[old + 1]);
    module.rewrite(call, spv::OpFunctionCall, operands);
  }
  update_function_type(module, function, step.function_type_fresh_id());
}

Ids fresh_ids(const Step& step) { return {step.function_type_fresh_id()}; }

void propose(Proposer& p) {
  const auto follows_another = [](Inst parameter) { return parameter.previous().is(spv::OpFunctionParameter); };
  const Function function = p.any_inst({spv::OpFunctionParameter}, follows_another).function();
  if (!function) return;
  Step step;
  step.set_function_id(function.id());
  step.set_function_type_fresh_id(p.fresh());
  assign(step.mutable_permutation(), any_permutation(p, function.parameters().size()));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Reorders the parameters of a function.",
    .why_safe = "Every call reorders its arguments in the same way.",
    .sentence = "Puts the parameters of function {%function_id} in the order {permutation}.",
    .propose = propose,
    .weight = 4,
});

}  // namespace morph::kinds::permute_function_parameters
