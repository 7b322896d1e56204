#include "analysis/operands.h"
#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::replace_irrelevant_id {
namespace {

using Step = pb::TransformationReplaceIrrelevantId;

// A phi reads its operand only if it comes from that predecessor.
bool may_run(const State& state, Use use) {
  return !state.facts.is_dead(use.inst().block()) && !state.facts.is_dead(site_for(use).block());
}

Checked<Use> check(const State& state, const Step& step) {
  const Use use = find_use(state.module, step.id_use_descriptor());
  REQUIRE(use, "no_such_use");
  const Inst old_value = state.module.def(use.id());
  const Inst value = state.module.def(step.replacement_id());
  REQUIRE(state.facts.is_irrelevant(old_value), "value_is_relevant");
  REQUIRE(value.type() == old_value.type() && !value.type().is_pointer(), "wrong_type");
  REQUIRE_OK(check_replacement(state, use, value));
  if (may_run(state, use)) {
    REQUIRE_SAFE(!has_forbidden_values(use), "operand_has_forbidden_values");
    // The value may go on, through memory or a call, to a branch or an index.
    REQUIRE_SAFE(is_surely_defined(state, value), "undefined_value_in_live_code");
  }
  return use;
}

void apply(State& state, const Step& step, const Use& use) {
  state.module.set_operand(use.inst(), use.word(), step.replacement_id());
}

Use any_irrelevant_use(Proposer& p) {
  const Ids& marked = p.facts.irrelevant_ids.ids();
  const Use use = !marked.empty() && p.random.percent(60) ? p.any_use(p.random.pick(marked)) : Use();
  if (use && !check_computed_replacement(p.state, use)) return use;
  return any_replaceable_use(p, [&](Inst value) { return p.facts.is_irrelevant(value); });
}

void propose(Proposer& p) {
  const Use use = any_irrelevant_use(p);
  // spirv-fuzz leaves an index alone even in dead code.
  if (!use || (p.options.classic && is_access_chain(use.inst()))) return;
  const bool runs = may_run(p.state, use);
  const Inst value = p.value_of_type(site_for(use), p.module.def(use.id()).type_id(), [&](Inst candidate) {
    // A computed value ties the irrelevant code to the rest of the shader.
    if (candidate.id() == use.id() || (is_constant(candidate) && p.random.coin())) return false;
    return !runs || is_surely_defined(p.state, candidate);
  });
  if (!value) return;
  Step step;
  *step.mutable_id_use_descriptor() = describe(use);
  step.set_replacement_id(value.id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Replaces an operand whose value is irrelevant by any other value of its type.",
    .why_safe = "The shader's result does not depend on that operand.",
    .sentence = "Replaces {id_use_descriptor}, which is irrelevant, by {%replacement_id}.",
    .propose = propose,
    .weight = 16,
    .follow_ups = "replace_irrelevant_id",
});

}  // namespace morph::kinds::replace_irrelevant_id
