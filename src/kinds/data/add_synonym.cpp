#include "edit/declarations/variables.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/synonym_steps.h"

namespace morph::kinds::add_synonym {
namespace {

using Step = pb::TransformationAddSynonym;

// The operation that gives a value back, and the bits of its other operand in each lane.
struct Identity {
  spv::Op opcode = spv::OpNop;
  uint64_t neutral = 0;
};

// OpNop if the type has no such operation.
Identity identity_for(Step::SynonymType which, Type type) {
  const Type lane = lane_type_of(type);
  const auto by_type = [&](spv::Op for_ints, spv::Op for_floats, spv::Op for_bools) {
    if (lane.is_number()) return lane.is_int() ? for_ints : for_floats;
    return lane.is_bool() ? for_bools : spv::OpNop;
  };
  switch (which) {
    case Step::ADD_ZERO:
      return {by_type(spv::OpIAdd, spv::OpFAdd, spv::OpNop), 0};
    case Step::SUB_ZERO:
      return {by_type(spv::OpISub, spv::OpFSub, spv::OpNop), 0};
    case Step::MUL_ONE:
      return {by_type(spv::OpIMul, spv::OpFMul, spv::OpNop), bits_of_one(lane)};
    case Step::COPY_OBJECT:
      return {spv::OpCopyObject, 0};
    case Step::LOGICAL_OR:
      return {by_type(spv::OpNop, spv::OpNop, spv::OpLogicalOr), 0};
    case Step::LOGICAL_AND:
      return {by_type(spv::OpNop, spv::OpNop, spv::OpLogicalAnd), 1};
    case Step::BITWISE_OR:
      return {by_type(spv::OpBitwiseOr, spv::OpNop, spv::OpNop), 0};
    case Step::BITWISE_XOR:
      return {by_type(spv::OpBitwiseXor, spv::OpNop, spv::OpNop), 0};
    default:
      return {};
  }
}

struct Plan {
  Inst site;
  spv::Op opcode = spv::OpNop;
  Ids operands;
};

Checked<Plan> check(const State& state, const Step& step) {
  const Inst value = state.module.def(step.result_id());
  const Inst site = find_inst(state.module, step.insert_before());
  REQUIRE_OK(check_new_synonym(state, value, site));
  REQUIRE(!value.is(spv::OpConstantNull), "value_cannot_have_synonyms");
  const Type type = value.type();
  const Identity identity = identity_for(step.synonym_type(), type);
  REQUIRE(identity.opcode != spv::OpNop, "wrong_type");
  if (identity.opcode == spv::OpCopyObject) return Plan{site, identity.opcode, {value.id()}};
  REQUIRE(state.analyses.traits(type).is_data(), "type_is_not_data");
  REQUIRE_SAFE(!type.scalar().is_float() || !preserves_float_details(state.module), "float_details_preserved");
  const Id neutral = find_splat(state, type, identity.neutral);
  REQUIRE(neutral != 0, "missing_constant");
  return Plan{site, identity.opcode, {value.id(), neutral}};
}

void apply(State& state, const Step& step, const Plan& plan) {
  const Id id = step.synonym_fresh_id();
  Builder(state.module, plan.site).value(plan.opcode, state.module.def(step.result_id()).type_id(), id, plan.operands);
  list_in_interfaces(state.module, plan.site.function(), step.result_id());
  if (state.facts.irrelevant_pointees.contains(step.result_id())) state.facts.irrelevant_pointees.insert(id);
  state.facts.add_synonym(state.module, step.result_id(), id);
}

Subject any_pointer_subject(Proposer& p) {
  const Use use = any_replaceable_use(
      p, [&](Inst value) { return value.type().is_pointer() && can_gain_synonyms(p.state, value); });
  return use ? Subject{p.module.def(use.id()), site_for(use), use} : Subject();
}

Step::SynonymType any_synonym_type(Proposer& p, Inst value) {
  const Type lane = lane_type_of(value.type());
  if (lane.is_bool()) return p.random.pick({Step::LOGICAL_OR, Step::LOGICAL_AND, Step::COPY_OBJECT});
  if (lane.is_int() && p.random.percent(40)) return p.random.pick({Step::BITWISE_OR, Step::BITWISE_XOR});
  // Even x * 1.0 may flush a denormal.
  if (!lane.is_int() && !(lane.is_float() && p.may_be_inexact(value))) return Step::COPY_OBJECT;
  return p.random.pick({Step::ADD_ZERO, Step::SUB_ZERO, Step::MUL_ONE, Step::COPY_OBJECT});
}

void propose(Proposer& p) {
  const auto [value, site, use] =
      p.random.percent(15) ? any_pointer_subject(p)
                           : any_subject(p, [](Inst candidate) { return !candidate.is(spv::OpConstantNull); });
  if (!value) return;
  Step step;
  step.set_synonym_type(any_synonym_type(p, value));
  const Identity identity = identity_for(step.synonym_type(), value.type());
  if (identity.opcode != spv::OpCopyObject) p.need_splat(value.type_id(), identity.neutral);
  const Id id = p.fresh();
  step.set_result_id(value.id());
  step.set_synonym_fresh_id(id);
  *step.mutable_insert_before() = describe(site);
  if (p.submit(step)) submit_replacement(p, use, id);
}

Ids fresh_ids(const Step& step) { return {step.synonym_fresh_id()}; }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Computes a value again, as a copy or with an operation such as x + 0 or x && true.",
    .why_safe = "The operation gives its operand back, and nothing uses the result yet.",
    .sentence = "Makes {%synonym_fresh_id} a synonym of {%result_id} by {synonym_type}, before {insert_before}.",
    .propose = propose,
    .weight = 16,
    .follow_ups = "replace_id_with_synonym replace_copy_object_with_store_load replace_constant_with_uniform "
                  "add_opphi_synonym add_bit_instruction_synonym",
});

}  // namespace morph::kinds::add_synonym
