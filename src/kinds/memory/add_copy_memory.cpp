#include "edit/declarations/variables.h"
#include "edit/values/definedness.h"
#include "edit/values/reordering.h"
#include "kinds/value_parts/memory_choices.h"
#include "kinds/value_parts/scratch.h"

namespace morph::kinds::add_copy_memory {
namespace {

using Step = pb::TransformationAddCopyMemory;

Refusal check_source(const State& state, Inst source, Inst site) {
  REQUIRE_OK(check_new_read(state, source, site));
  // A copy's operands would speak for the new variable too.
  REQUIRE(operands_for_new_access(source, site).mask == 0, "memory_operands_differ");
  REQUIRE_SAFE(state.facts.is_dead(site.block()) || points_into_irrelevant(state, source) ||
                   holds_defined_value(state, source, site),
               "value_may_be_undefined");
  return {};
}

Checked<Scratch> check(const State& state, const Step& step) {
  const Inst source = state.module.def(step.source_id());
  const Scratch scratch{find_inst(state.module, step.instruction_descriptor()), source.type().pointee().id(),
                        step.storage_class(), step.initializer_id()};
  REQUIRE_OK(check_source(state, source, scratch.site));
  REQUIRE_OK(check_scratch(state, scratch));
  return scratch;
}

void apply(State& state, const Step& step, const Scratch& scratch) {
  declare_scratch(state, scratch, step.fresh_id());
  Builder(state.module, scratch.site).statement(spv::OpCopyMemory, {step.fresh_id(), step.source_id()});
  list_in_interfaces(state.module, scratch.site.function(), step.source_id());
  state.facts.irrelevant_pointees.insert(step.fresh_id());
}

void propose(Proposer& p) {
  const PointerAtSite at = pick_pointer(p, [&](Inst pointer, Inst site) -> Refusal {
    REQUIRE(is_modest_material(p.state, pointer.type().pointee()), "wrong_type");
    return check_source(p.state, pointer, site);
  });
  if (!at.pointer) return;
  const Scratch scratch = prepare_scratch(p, at.site, at.pointer.type().pointee());
  Step step;
  *step.mutable_instruction_descriptor() = describe(at.site);
  step.set_fresh_id(p.fresh());
  step.set_source_id(at.pointer.id());
  step.set_storage_class(scratch.storage_class);
  step.set_initializer_id(scratch.initialiser);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Copies memory into a new variable.",
    .why_safe = "What the new variable holds is irrelevant.",
    .sentence = "Copies what {%source_id} points to into the new {StorageClass:storage_class} variable {%fresh_id}, "
                "before {instruction_descriptor}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "replace_copy_memory_with_load_store load store access_chain",
});

}  // namespace morph::kinds::add_copy_memory
