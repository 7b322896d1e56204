#include "kinds/value_parts/memory_choices.h"

namespace morph::kinds::mutate_pointer {
namespace {

using Step = pb::TransformationMutatePointer;

struct Plan {
  Inst site;
  Id junk;
};

Refusal check_pointer(const State& state, Inst pointer, Inst site) {
  const spv::StorageClass storage = pointer.type().storage_class();
  REQUIRE(storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate ||
              storage == spv::StorageClassWorkgroup,
          "storage_class_not_allowed");
  REQUIRE_OK(check_new_read(state, pointer, site));
  return check_new_write(state, pointer, site);
}

Checked<Plan> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.insert_before());
  const Inst pointer = state.module.def(step.pointer_id());
  REQUIRE_OK(check_pointer(state, pointer, site));
  const Id junk = find_zero(state, pointer.type().pointee(), Relevance::Irrelevant);
  REQUIRE(junk != 0, "missing_constant");
  return Plan{site, junk};
}

void apply(State& state, const Step& step, const Plan& plan) {
  const Inst pointer = state.module.def(step.pointer_id());
  const MemoryOperands operands = operands_for_new_access(pointer, plan.site);
  emit_load(state.module, plan.site, step.fresh_id(), pointer, operands);
  emit_store(state.module, plan.site, pointer, plan.junk, operands);
  emit_store(state.module, plan.site, pointer, step.fresh_id(), operands);
}

void propose(Proposer& p) {
  const PointerAtSite at = pick_pointer(p, [&](Inst pointer, Inst site) -> Refusal {
    REQUIRE(is_modest_material(p.state, pointer.type().pointee()), "wrong_type");
    return check_pointer(p.state, pointer, site);
  });
  if (!at.pointer) return;
  p.need_zero(at.pointer.type().pointee().id(), Relevance::Irrelevant);
  Step step;
  step.set_pointer_id(at.pointer.id());
  step.set_fresh_id(p.fresh());
  *step.mutable_insert_before() = describe(at.site);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Saves what a pointer points to, overwrites it and restores it.",
    .why_safe = "Nobody who matters reads the memory in between.",
    .sentence =
        "Saves what {%pointer_id} points to in {%fresh_id}, overwrites it and restores it, before {insert_before}.",
    .propose = propose,
    .weight = 12,
    .follow_ups = "replace_irrelevant_id split_block function_call",
});

}  // namespace morph::kinds::mutate_pointer
