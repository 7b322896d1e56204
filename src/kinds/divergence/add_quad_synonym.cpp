#include "edit/values/new_uses.h"
#include "kinds/divergence/invocations.h"
#include "kinds/divergence/subgroup_operands.h"
#include "kinds/value_parts/capabilities.h"
#include "kinds/value_parts/known_values.h"

namespace morph::kinds::add_quad_synonym {
namespace {

// Two swaps in one direction, or one broadcast of a uniform value. Its constants are the scope, the direction or the
// lane, and for a broadcast the witness that the value is uniform.
using Step = pb::TransformationAddQuadSynonym;

constexpr uint32_t kDirections = 3;
constexpr uint32_t kLanes = 4;

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

Checked<Inst> check(const State& state, const Step& step) {
  const Module& module = state.module;
  const Inst value = module.def(step.value_id());
  const Inst site = find_inst(module, step.insert_before());
  const bool swaps = step.opcode() == spv::OpGroupNonUniformQuadSwap;
  REQUIRE(swaps || step.opcode() == spv::OpGroupNonUniformQuadBroadcast, "wrong_opcode");
  REQUIRE(step.constant_ids_size() == (swaps ? 2 : 3) && step.fresh_ids_size() == (swaps ? 2 : 1), "wrong_count");
  REQUIRE(is_subgroup_scope(state, step.constant_ids(0)), "wrong_scope_or_semantics");
  REQUIRE(is_unsigned_below(state, step.constant_ids(1), swaps ? kDirections : kLanes), "wrong_constant");
  // Only there does a driver have to fill each quad, with helpers if need be.
  REQUIRE(only_stage(module) == spv::ExecutionModelFragment, "instruction_not_allowed_in_stage");
  REQUIRE(module.has_capability(spv::CapabilityGroupNonUniformQuad), "missing_capability");
  REQUIRE_OK(check_synonym_of(state, value, site));
  REQUIRE(is_subgroup_type(value.type()), "wrong_type");
  REQUIRE_SAFE(is_run_by_all(state, site.block()), "invocation_may_be_inactive");
  REQUIRE_SAFE(swaps || is_uniform(state, value, module.def(step.constant_ids(2))),
               "value_may_differ_between_invocations");
  return site;
}

void apply(State& state, const Step& step, const Inst& site) {
  const Id type = state.module.def(step.value_id()).type_id();
  Builder builder(state.module, site);
  Id last = step.value_id();
  for (const Id id : step.fresh_ids()) {
    last = builder.value(to_opcode(step.opcode()), type, id, {step.constant_ids(0), last, step.constant_ids(1)});
  }
  state.facts.add_synonym(state.module, step.value_id(), last);
}

Subject any_subject_run_by_all(Proposer& p) {
  const auto suits = [&](Inst value) {
    return is_subgroup_type(value.type()) && !is_constant(value) && can_gain_synonyms(p.state, value);
  };
  Use use;
  const Inst site = p.any_inst([&](Inst inst) {
    use = can_insert_before(inst) && is_run_by_all(p.state, inst.block()) ? replaceable_operand(p, inst, suits) : Use();
    return static_cast<bool>(use);
  });
  return site ? Subject{site.def(use.word()), site, use} : Subject();
}

void propose(Proposer& p) {
  if (!p.has_room(6) || only_stage(p.module) != spv::ExecutionModelFragment) return;
  const Subject subject = any_subject_run_by_all(p);
  if (!subject.value) return;
  // Invocations that wait for each other interleave their atomics differently, and then results cannot be compared.
  if ((p.state.analyses.effects(subject.site.function()) & effect::kSynchronises) != 0) return;
  if (!need_capability(p, spv::CapabilityGroupNonUniformQuad)) return;
  const Inst witness = uniformity_witness(p.state, subject.value);
  Step step;
  step.set_value_id(subject.value.id());
  step.set_opcode(witness ? spv::OpGroupNonUniformQuadBroadcast : spv::OpGroupNonUniformQuadSwap);
  step.add_constant_ids(p.need_int(spv::ScopeSubgroup, false));
  step.add_constant_ids(p.need_int(p.random.below(witness ? kLanes : kDirections), false));
  if (witness) step.add_constant_ids(witness.id());
  *step.mutable_insert_before() = describe(subject.site);
  const Ids ids = p.fresh(witness ? 1 : 2);
  assign(step.mutable_fresh_ids(), ids);
  if (p.submit(step)) submit_replacement(p, subject.use, ids.back());
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Swaps a value with a neighbour in the quad and back, or reads a uniform value from one.",
    .why_safe = "All four invocations of a quad are active at that place in a fragment shader.",
    .sentence = "Passes {%value_id} through {op:opcode}, as {%fresh_ids}, before {insert_before}.",
    .propose = propose,
    .weight = 6,
    .follow_ups = "replace_id_with_synonym add_quad_synonym",
});

}  // namespace morph::kinds::add_quad_synonym
