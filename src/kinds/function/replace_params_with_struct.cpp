#include <algorithm>

#include "analysis/calls.h"
#include "edit/declarations/signature.h"
#include "ir/annotations.h"
#include "kinds/proposer.h"

namespace morph::kinds::replace_params_with_struct {
namespace {

using Step = pb::TransformationReplaceParamsWithStruct;

struct Plan {
  std::vector<Inst> parameters;
  Id struct_type = 0;
};

Checked<Plan> check(const State& state, const Step& step) {
  REQUIRE(!step.parameter_id().empty(), "not_a_parameter");
  Plan plan;
  Ids members;
  for (const Id id : step.parameter_id()) {
    const Inst parameter = state.module.def(id);
    REQUIRE_OK(check_parameter_may_go(state, parameter));
    REQUIRE(std::ranges::count(plan.parameters, parameter) == 0, "parameter_is_repeated");
    plan.parameters.push_back(parameter);
    REQUIRE(parameter.function() == plan.parameters[0].function(), "parameters_of_different_functions");
    members.push_back(parameter.type_id());
  }
  // Logs mean the first struct with these members, even where that is a block and a later one is not.
  plan.struct_type = state.module.find(spv::OpTypeStruct, 0, members);
  REQUIRE(plan.struct_type != 0, "type_missing");
  REQUIRE(!member_decoration(state.module, plan.struct_type, 0, spv::DecorationBuiltIn), "type_is_an_interface_block");
  REQUIRE_SAFE(state.analyses.traits(state.module.type(plan.struct_type)).is_material(), "type_has_explicit_layout");
  const IdMap composites(step.caller_id_to_fresh_composite_id());
  for (const Inst call : calls_to(plan.parameters[0].function())) {
    REQUIRE(composites.contains(call.id()), "call_lacks_an_argument");
  }
  return plan;
}

void pack_arguments(Module& module, Inst call, const Words& packed_words, Id struct_type, Id composite) {
  Words members;
  for (const uint32_t word : packed_words) members.push_back(call[word]);
  Words operands;
  for (uint32_t word = 0; word < call.size(); ++word) {
    if (std::ranges::count(packed_words, word) == 0) operands.push_back(call[word]);
  }
  operands.push_back(Builder(module, call).value(spv::OpCompositeConstruct, struct_type, composite, members));
  module.rewrite(call, spv::OpFunctionCall, operands);
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Function function = plan.parameters[0].function();
  Words packed_words;
  for (const Inst parameter : plan.parameters) packed_words.push_back(argument_word(parameter));
  const IdMap composites(step.caller_id_to_fresh_composite_id());
  for (const Inst call : calls_to(function)) {
    pack_arguments(module, call, packed_words, plan.struct_type, composites.find(call.id()));
  }
  const Id packed = step.fresh_parameter_id();
  module.add(Position::after_parameters(function), spv::OpFunctionParameter, plan.struct_type, packed, {});
  for (uint32_t member = 0; member < plan.parameters.size(); ++member) {
    define_in_body(module, plan.parameters[member], spv::OpCompositeExtract, {packed, member});
  }
  update_function_type(module, function, step.fresh_function_type_id());
}

Ids fresh_ids(const Step& step) {
  Ids ids = mapped_ids(step.caller_id_to_fresh_composite_id());
  ids.insert(ids.end(), {step.fresh_function_type_id(), step.fresh_parameter_id()});
  return ids;
}

void propose(Proposer& p) {
  const auto is_packable = [&](Inst parameter) {
    const TypeTraits traits = p.state.analyses.traits(parameter.type());
    return traits.depth <= 4 && traits.scalars <= 64 && !check_parameter_may_go(p.state, parameter);
  };
  const Function function = p.any_inst({spv::OpFunctionParameter}, is_packable).function();
  if (!function) return;
  std::vector<Inst> parameters = function.parameters();
  std::erase_if(parameters, std::not_fn(is_packable));
  p.random.shuffle(parameters);
  parameters.resize(p.random.between(1, static_cast<uint32_t>(parameters.size())));
  Step step;
  Ids members;
  for (const Inst parameter : parameters) {
    step.add_parameter_id(parameter.id());
    members.push_back(parameter.type_id());
  }
  if (p.module.find(spv::OpTypeStruct, 0, members) == 0) p.need_struct_type(members);
  for (const Inst call : calls_to(function)) {
    add_pair(step.mutable_caller_id_to_fresh_composite_id(), call.id(), p.fresh());
  }
  step.set_fresh_parameter_id(p.fresh());
  step.set_fresh_function_type_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Passes some parameters of a function as one struct.",
    .why_safe = "Each caller packs the arguments, and the function unpacks them first.",
    .sentence = "Packs the parameters {%parameter_id} into the struct parameter {%fresh_parameter_id}.",
    .propose = propose,
    .weight = 5,
    .follow_ups = "replace_parameter_with_global inline_function",
});

}  // namespace morph::kinds::replace_params_with_struct
