#include "edit/values/expansion.h"
#include "edit/values/new_uses.h"
#include "kinds/proposer.h"

namespace morph::kinds::expand_vector_reduction {
namespace {

using Step = pb::TransformationExpandVectorReduction;

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

Checked<Expansion> check(const State& state, const Step& step) {
  const Inst inst = state.module.def(step.instruction_result_id());
  REQUIRE(inst.is(spv::OpAny, spv::OpAll), "wrong_opcode");
  const Inst vector = inst.def(0);
  REQUIRE(vector.type().is_vector(), "wrong_type");
  REQUIRE_SAFE(state.facts.can_have_synonyms(vector) || state.facts.is_irrelevant(inst), "operand_is_irrelevant");
  Expansion out(step.fresh_ids());
  Ids lanes;
  for (uint32_t i = 0; i < vector.type().lanes(); ++i) lanes.push_back(out.extract(inst.type(), vector.id(), i));
  out.fold(inst.is(spv::OpAny) ? spv::OpLogicalOr : spv::OpLogicalAnd, inst.type(), lanes);
  REQUIRE(out.uses_every_id(), "wrong_number_of_fresh_ids");
  return out;
}

void apply(State& state, const Step& step, const Expansion& expansion) {
  const Id synonym = expansion.emit_before(state.module, state.module.def(step.instruction_result_id()));
  relate_parts(state, synonym, step.instruction_result_id());
}

void propose(Proposer& p) {
  // Once is enough for each.
  const Inst inst = p.any_inst({spv::OpAny, spv::OpAll},
                               [](Inst found) { return !found.previous().is(spv::OpLogicalOr, spv::OpLogicalAnd); });
  if (!inst) return;
  Step step;
  step.set_instruction_result_id(inst.id());
  assign(step.mutable_fresh_ids(), p.fresh(2 * size_t{inst.def(0).type().lanes()} - 1));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Works out an OpAny or an OpAll again, one component at a time, as a synonym.",
    .why_safe = "That is its definition.",
    .sentence = "Works out {%instruction_result_id} again, one component at a time.",
    .propose = propose,
    .weight = 4,
    .follow_ups = "replace_id_with_synonym",
});

}  // namespace morph::kinds::expand_vector_reduction
