#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_global_variable {
namespace {

using Step = pb::TransformationAddGlobalVariable;

Checked<> check(const State& state, const Step& step) {
  const Type type = state.module.type(step.type_id());
  const bool is_private = step.storage_class() == spv::StorageClassPrivate;
  REQUIRE(is_private || step.storage_class() == spv::StorageClassWorkgroup, "storage_class_not_allowed");
  REQUIRE(type.is_pointer() && type.storage_class() == step.storage_class(), "wrong_type");
  REQUIRE_OK(check_material(state, type.pointee()));
  REQUIRE(step.initializer_id() == 0 ||
              (is_private && is_initialiser_for(state.module, step.initializer_id(), type.pointee())),
          "wrong_initialiser");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  declare_global(state.module, step.type_id(), step.fresh_id(), step.initializer_id());
  if (step.value_is_irrelevant()) state.facts.irrelevant_pointees.insert(step.fresh_id());
}

void propose(Proposer& p) {
  const Id pointee = p.any_material_type().id();
  Step step;
  step.set_type_id(p.need_pointer_type(spv::StorageClassPrivate, pointee));
  if (step.type_id() == 0) return;
  step.set_storage_class(spv::StorageClassPrivate);
  step.set_initializer_id(p.need_zero(pointee));
  step.set_value_is_irrelevant(true);
  step.set_fresh_id(p.fresh());
  if (step.initializer_id() != 0) p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a private or workgroup variable.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares the {StorageClass:storage_class} variable {%fresh_id} of type "
                "{%type_id}{value_is_irrelevant?, whose content is irrelevant|}.",
    .prepares = true,
    .propose = propose,
    .weight = 4,
    .follow_ups = "store load access_chain function_call",
});

}  // namespace morph::kinds::add_global_variable
