#include "kinds/value_parts/memory_choices.h"

namespace morph::kinds::load {
namespace {

using Step = pb::TransformationLoad;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.instruction_to_insert_before());
  const Inst pointer = state.module.def(step.pointer_id());
  REQUIRE_OK(check_new_read(state, pointer, site));
  if (step.is_atomic())
    REQUIRE_OK(check_new_atomic(state, pointer, step.memory_scope_id(), step.memory_semantics_id()));
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  const Inst pointer = state.module.def(step.pointer_id());
  if (step.is_atomic()) {
    Builder(state.module, site)
        .value(spv::OpAtomicLoad, pointer.type().pointee().id(), step.fresh_id(),
               {pointer.id(), step.memory_scope_id(), step.memory_semantics_id()});
  } else {
    emit_load(state.module, site, step.fresh_id(), pointer, operands_for_new_access(pointer, site));
  }
}

void propose(Proposer& p) {
  const PointerAtSite at = pick_pointer(p, [&](Inst pointer, Inst site) -> Refusal {
    REQUIRE(p.state.analyses.traits(pointer.type().pointee()).scalars <= 256, "type_too_large");
    return check_new_read(p.state, pointer, site);
  });
  if (!at.pointer) return;
  Step step;
  step.set_pointer_id(at.pointer.id());
  *step.mutable_instruction_to_insert_before() = describe(at.site);
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Loads through a pointer.",
    .why_safe = "The memory is there to be read, and nothing uses the value yet.",
    .sentence = "Loads {%fresh_id} from {%pointer_id}{is_atomic? atomically|}, before {instruction_to_insert_before}.",
    .propose = propose,
    .weight = 12,
    .follow_ups = "store composite_extract equation_instruction replace_irrelevant_id move_instruction_down",
});

}  // namespace morph::kinds::load
