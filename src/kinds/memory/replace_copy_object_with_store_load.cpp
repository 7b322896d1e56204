#include "ir/annotations.h"
#include "kinds/value_parts/memory_choices.h"
#include "kinds/value_parts/scratch.h"

namespace morph::kinds::replace_copy_object_with_store_load {
namespace {

using Step = pb::TransformationReplaceCopyObjectWithStoreLoad;

Ids fresh_ids(const Step& step) { return {step.fresh_variable_id()}; }

Checked<Scratch> check(const State& state, const Step& step) {
  const Inst copy = state.module.def(step.copy_object_result_id());
  REQUIRE(copy.is(spv::OpCopyObject), "wrong_opcode");
  const Scratch scratch{copy, copy.type_id(), step.variable_storage_class(), step.variable_initializer_id()};
  REQUIRE_OK(check_carrier(state, scratch));
  // It becomes a synonym of its operand.
  REQUIRE_SAFE(!decoration(state.module, copy.id(), spv::DecorationRelaxedPrecision), "precision_is_relaxed");
  REQUIRE_OK(check_keeps_precision(state, copy));
  return scratch;
}

void apply(State& state, const Step& step, const Scratch& scratch) {
  const Inst copy = scratch.site;
  const Id value = copy[0];
  declare_scratch(state, scratch, step.fresh_variable_id());
  Builder(state.module, copy).store(step.fresh_variable_id(), value);
  state.module.rewrite(copy, spv::OpLoad, {step.fresh_variable_id()});
  state.facts.add_synonym(state.module, copy.id(), value);
}

void propose(Proposer& p) {
  const Inst copy =
      p.any_inst({spv::OpCopyObject}, [&](Inst inst) { return is_modest_material(p.state, inst.type()); });
  if (!copy) return;
  const Scratch scratch = prepare_scratch(p, copy, copy.type());
  Step step;
  step.set_copy_object_result_id(copy.id());
  step.set_fresh_variable_id(p.fresh());
  step.set_variable_storage_class(scratch.storage_class);
  step.set_variable_initializer_id(scratch.initialiser);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Replaces an OpCopyObject with a store to a new variable and a load.",
    .why_safe = "Nothing else uses the variable.",
    .sentence = "Makes the copy {%copy_object_result_id} go through the new {StorageClass:variable_storage_class} "
                "variable {%fresh_variable_id}.",
    .propose = propose,
    .weight = 6,
    .follow_ups = "mutate_pointer split_block replace_id_with_synonym",
});

}  // namespace morph::kinds::replace_copy_object_with_store_load
