#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/memory_choices.h"

namespace morph::kinds::store {
namespace {

using Step = pb::TransformationStore;

Refusal check_target(const State& state, Inst pointer, Inst site) {
  REQUIRE(site, "no_such_instruction");
  REQUIRE(state.facts.is_dead(site.block()) || state.facts.irrelevant_pointees.contains(pointer.id()),
          "pointee_is_relevant");
  return check_new_write(state, pointer, site);
}

// Donated code branches on what irrelevant memory holds.
bool may_store(const State& state, Inst value, Inst site) {
  return state.facts.is_dead(site.block()) || is_surely_defined(state, value);
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.instruction_to_insert_before());
  const Inst pointer = state.module.def(step.pointer_id());
  const Inst value = state.module.def(step.value_id());
  REQUIRE_OK(check_target(state, pointer, site));
  REQUIRE(value.type() == pointer.type().pointee(), "wrong_type");
  REQUIRE_OK(check_new_operand(state, value, site));
  if (step.is_atomic())
    REQUIRE_OK(check_new_atomic(state, pointer, step.memory_scope_id(), step.memory_semantics_id()));
  REQUIRE_SAFE(may_store(state, value, site), "value_may_be_undefined");
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  const Inst pointer = state.module.def(step.pointer_id());
  if (step.is_atomic()) {
    Builder(state.module, site)
        .statement(spv::OpAtomicStore,
                   {pointer.id(), step.memory_scope_id(), step.memory_semantics_id(), step.value_id()});
  } else {
    emit_store(state.module, site, pointer, step.value_id(), operands_for_new_access(pointer, site));
  }
}

PointerAtSite choose_target(Proposer& p) {
  const Ids& irrelevant = p.facts.irrelevant_pointees.ids();
  if (!irrelevant.empty() && p.random.percent(60)) {
    const Inst pointer = p.module.def(p.random.pick(irrelevant));
    return {pointer, pointer ? p.site_after(pointer) : Inst()};
  }
  const Block dead = p.any_dead_block();
  const Inst site = dead.exit();
  return {p.any_pointer(site), site};
}

void propose(Proposer& p) {
  const PointerAtSite at = choose_target(p);
  if (check_target(p.state, at.pointer, at.site)) return;
  const Type type = at.pointer.type().pointee();
  Id value = p.value_of_type(at.site, type.id(), [&](Inst found) { return may_store(p.state, found, at.site); }).id();
  if (value == 0 && is_modest_material(p.state, type)) value = p.need_zero(type.id(), Relevance::Irrelevant);
  Step step;
  step.set_pointer_id(at.pointer.id());
  step.set_value_id(value);
  *step.mutable_instruction_to_insert_before() = describe(at.site);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Stores a value through a pointer.",
    .why_safe = "The block is dead, or what the pointer points to is irrelevant.",
    .sentence = "Stores {%value_id} to {%pointer_id}{is_atomic? atomically|}, before {instruction_to_insert_before}.",
    .propose = propose,
    .weight = 18,
    .follow_ups = "load replace_id_with_synonym move_instruction_down set_memory_operands_mask",
});

}  // namespace morph::kinds::store
