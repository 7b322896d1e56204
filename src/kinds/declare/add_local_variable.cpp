#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_local_variable {
namespace {

using Step = pb::TransformationAddLocalVariable;

Checked<> check(const State& state, const Step& step) {
  const Type type = state.module.type(step.type_id());
  REQUIRE(state.module.function(step.function_id()).entry(), "no_such_function");
  REQUIRE(type.storage_class() == spv::StorageClassFunction, "wrong_type");
  REQUIRE_OK(check_material(state, type.pointee()));
  REQUIRE(is_initialiser_for(state.module, step.initializer_id(), type.pointee()), "wrong_initialiser");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  declare_local(state.module, state.module.function(step.function_id()), step.type_id(), step.fresh_id(),
                step.initializer_id());
  if (step.value_is_irrelevant()) state.facts.irrelevant_pointees.insert(step.fresh_id());
}

void propose(Proposer& p) {
  const Id pointee = p.any_material_type().id();
  Step step;
  step.set_function_id(p.any_block().function().id());
  step.set_type_id(p.need_pointer_type(spv::StorageClassFunction, pointee));
  step.set_initializer_id(p.need_zero(pointee));
  step.set_value_is_irrelevant(true);
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a variable in a function.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares the variable {%fresh_id} of type {%type_id} in function {%function_id}{value_is_irrelevant?, "
                "whose content is irrelevant|}.",
    .prepares = true,
    .propose = propose,
    .weight = 5,
    .follow_ups = "store load access_chain function_call",
});

}  // namespace morph::kinds::add_local_variable
