#include "analysis/calls.h"
#include "edit/declarations/signature.h"
#include "edit/declarations/variables.h"
#include "edit/values/new_calls.h"
#include "kinds/function/arguments.h"

namespace morph::kinds::add_parameter {
namespace {

using Step = pb::TransformationAddParameter;

constexpr size_t kMostProposedParameters = 12;
constexpr size_t kMostCalls = 16;

Refusal check_parameter_type(const State& state, Type type) {
  if (!type.is_pointer()) return check_material(state, type);
  REQUIRE(type.storage_class() == spv::StorageClassFunction || type.storage_class() == spv::StorageClassPrivate ||
              type.storage_class() == spv::StorageClassWorkgroup,
          "storage_class_not_allowed");
  return check_material(state, type.pointee());
}

Checked<Function> check(const State& state, const Step& step) {
  const Function function = state.module.function(step.function_id());
  const Type type = state.module.type(step.parameter_type_id());
  REQUIRE_OK(check_signature_may_change(function));
  REQUIRE(function.parameters().size() < kMaxFunctionParameters, "too_many_parameters");
  REQUIRE_OK(check_parameter_type(state, type));
  const IdMap arguments(step.call_parameter_ids());
  for (const Inst call : calls_to(function)) {
    const Inst argument = state.module.def(arguments.find(call.id()));
    REQUIRE(argument, "call_lacks_an_argument");
    REQUIRE_OK(check_argument(state, argument, type, call));
    REQUIRE_OK(check_stages_allow_variable(state, call.function(), argument));
    REQUIRE_OK(check_irrelevant_argument(state, argument, call, call.operands(1)));
  }
  return function;
}

void apply(State& state, const Step& step, const Function& function) {
  Module& module = state.module;
  const Inst parameter = module.add(Position::after_parameters(function), spv::OpFunctionParameter,
                                    step.parameter_type_id(), step.parameter_fresh_id(), {});
  const IdMap arguments(step.call_parameter_ids());
  for (const Inst call : calls_to(function)) {
    Words operands = call.operands();
    operands.push_back(arguments.find(call.id()));
    module.rewrite(call, spv::OpFunctionCall, operands);
    list_in_interfaces(module, call.function(), operands.back());
  }
  update_function_type(module, function, step.function_type_fresh_id());
  (parameter.type().is_pointer() ? state.facts.irrelevant_pointees : state.facts.irrelevant_ids).insert(parameter.id());
}

Ids fresh_ids(const Step& step) { return {step.parameter_fresh_id(), step.function_type_fresh_id()}; }

void propose(Proposer& p) {
  const Function function = any_changeable_function(p);
  const std::vector<Inst> calls = calls_to(function);
  if (!function || function.parameters().size() >= kMostProposedParameters || calls.size() > kMostCalls) return;
  Type type = p.any_material_type();
  if (type && p.random.percent(30)) type = p.module.type(p.need_pointer_type(spv::StorageClassFunction, type.id()));
  if (!type) return;
  Step step;
  for (const Inst call : calls) {
    const Id argument = need_irrelevant_argument(p, type, call, call.operands(1));
    if (argument == 0) return;
    add_pair(step.mutable_call_parameter_ids(), call.id(), argument);
  }
  step.set_function_id(function.id());
  step.set_parameter_type_id(type.id());
  step.set_parameter_fresh_id(p.fresh());
  step.set_function_type_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Gives a function one more parameter.",
    .why_safe = "Nothing that matters depends on the parameter, or on what it points to.",
    .sentence = "Gives function {%function_id} the parameter {%parameter_fresh_id} of type {%parameter_type_id}.",
    .propose = propose,
    .weight = 7,
    .follow_ups = "permute_function_parameters replace_params_with_struct replace_parameter_with_global "
                  "replace_irrelevant_id store",
});

}  // namespace morph::kinds::add_parameter
