#include "edit/values/new_uses.h"
#include "kinds/value_parts/memory_choices.h"
#include "kinds/value_parts/scratch.h"

namespace morph::kinds::push_id_through_variable {
namespace {

using Step = pb::TransformationPushIdThroughVariable;

Ids fresh_ids(const Step& step) { return {step.value_synonym_id(), step.variable_id()}; }

Checked<Scratch> check(const State& state, const Step& step) {
  const Inst value = state.module.def(step.value_id());
  const Scratch scratch{find_inst(state.module, step.instruction_descriptor()), value.type_id(),
                        step.variable_storage_class(), step.initializer_id()};
  REQUIRE_OK(check_carrier(state, scratch));
  REQUIRE(state.analyses.reachable(scratch.site.block()), "block_is_unreachable");
  REQUIRE_OK(check_new_operand(state, value, scratch.site));
  REQUIRE_OK(check_keeps_precision(state, value));
  return scratch;
}

void apply(State& state, const Step& step, const Scratch& scratch) {
  declare_scratch(state, scratch, step.variable_id());
  Builder builder(state.module, scratch.site);
  builder.store(step.variable_id(), step.value_id());
  builder.load(step.value_synonym_id(), step.variable_id());
  relate_parts(state, step.value_synonym_id(), step.value_id());
}

void propose(Proposer& p) {
  const auto fits = [&](Inst value) { return is_value(value) && is_modest_material(p.state, value.type()); };
  // Close to its definition, the synonym is available to most of the value's uses.
  Inst value = p.random.coin() ? p.any_inst(fits) : Inst();
  const Inst site = value ? p.site_after(value) : p.any_site();
  if (!value) value = p.any_value(site, fits);
  if (!value || !site) return;
  const Scratch scratch = prepare_scratch(p, site, value.type());
  Step step;
  step.set_value_id(value.id());
  step.set_value_synonym_id(p.fresh());
  step.set_variable_id(p.fresh());
  step.set_initializer_id(scratch.initialiser);
  step.set_variable_storage_class(scratch.storage_class);
  *step.mutable_instruction_descriptor() = describe(site);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Stores a value to a new variable and loads it back, as a synonym.",
    .why_safe = "Nothing else uses the variable.",
    .sentence = "Passes {%value_id} through the new {StorageClass:variable_storage_class} variable {%variable_id} to "
                "give {%value_synonym_id}, before {instruction_descriptor}.",
    .propose = propose,
    .weight = 14,
    .follow_ups = "replace_id_with_synonym mutate_pointer split_block replace_load_store_with_copy_memory",
});

}  // namespace morph::kinds::push_id_through_variable
