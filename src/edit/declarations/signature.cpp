#include "edit/declarations/signature.h"

#include <algorithm>

#include "analysis/calls.h"
#include "analysis/operands.h"
#include "edit/declarations/variables.h"
#include "ir/annotations.h"

namespace morph {
namespace {

bool can_pass_logical_pointer(const Module& module, spv::StorageClass storage_class) {
  switch (storage_class) {
    case spv::StorageClassUniformConstant:
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate:
    case spv::StorageClassWorkgroup:
    case spv::StorageClassAtomicCounter:
      return true;
    default:
      return module.has_capability(spv::CapabilityAddresses);
  }
}

}  // namespace

Refusal check_signature_may_change(Function function) {
  REQUIRE(function, "no_such_function");
  REQUIRE(!has_fixed_signature(function), "signature_is_fixed");
  return {};
}

Refusal check_is_no_untyped_pointer(const State& state, Inst argument) {
  // Older headers lack the name.
  constexpr spv::Op kOpTypeUntypedPointer = to_opcode(4417);
  REQUIRE_SAFE_SINCE(2, !argument.type().is(kOpTypeUntypedPointer), "pointer_is_untyped");
  return {};
}

Refusal check_argument(const State& state, Inst argument, Type type, Inst site) {
  REQUIRE(is_value(argument) && argument.type() == type, "wrong_type");
  REQUIRE(state.analyses.available_before(argument, site), "not_available");
  REQUIRE(!type.is(spv::OpTypeSampledImage), "sampled_image_leaves_its_block");
  REQUIRE(may_gain_uses(argument), "value_cannot_gain_uses");
  if (!type.is_pointer()) return check_is_no_untyped_pointer(state, argument);
  REQUIRE(argument.is(spv::OpVariable, spv::OpFunctionParameter), "pointer_argument_is_not_a_variable");
  REQUIRE(can_pass_logical_pointer(state.module, type.storage_class()), "storage_class_not_allowed");
  return {};
}

Refusal check_parameter_may_go(const State& state, Inst parameter) {
  REQUIRE(parameter.is(spv::OpFunctionParameter), "not_a_parameter");
  REQUIRE_OK(check_signature_may_change(parameter.function()));
  REQUIRE_OK(check_material(state, parameter.type()));
  for (const Inst inst : decorations(state.module, parameter.id())) {
    REQUIRE(inst[1] == spv::DecorationRelaxedPrecision || inst[1] == spv::DecorationNonUniform,
            "decoration_needs_a_parameter");
  }
  const Inst site = site_after_variables(parameter.function());
  for (const Use use : state.module.uses(parameter.id())) {
    const Inst user = use.inst();
    REQUIRE(is_annotation(use) || (user.block() && !(user.block() == site.block() && user.precedes(site))),
            "parameter_is_used_among_variables");
  }
  return {};
}

uint32_t argument_word(Inst parameter) {
  const std::vector<Inst> parameters = parameter.function().parameters();
  return static_cast<uint32_t>(std::ranges::find(parameters, parameter) - parameters.begin()) + 1;
}

void define_in_body(Module& module, Inst parameter, spv::Op opcode, const Words& operands) {
  module.move(parameter, Position::before(site_after_variables(parameter.function())));
  module.rewrite(parameter, opcode, operands);
}

void update_function_type(Module& module, Function function, Id fresh_id) {
  Words operands = {function.inst().type_id()};
  for (const Inst parameter : function.parameters()) operands.push_back(parameter.type_id());
  const Inst old = function.inst().def(1);
  const bool is_only_user = !(*module.uses(old.id()).begin()).next();
  Id type = module.find(spv::OpTypeFunction, 0, operands);
  if (type == 0 && is_only_user) {
    // It may now name a type that was declared after it.
    module.move(old, Position::end_of(Section::Globals));
    module.rewrite(old, spv::OpTypeFunction, operands);
    return;
  }
  if (type == 0) type = module.declare(spv::OpTypeFunction, 0, fresh_id, operands);
  module.set_operand(function.inst(), 1, type);
  if (is_only_user && type != old.id()) module.erase(old);
}

}  // namespace morph
