#include "edit/values/new_uses.h"
#include "kinds/value_parts/obfuscation.h"

namespace morph::kinds::make_vector_operation_dynamic {
namespace {

using Step = pb::TransformationMakeVectorOperationDynamic;

// The word that holds the index. The vector is in the word before.
uint32_t index_word(Inst inst) { return inst.is(spv::OpCompositeInsert, spv::OpVectorInsertDynamic) ? 2 : 1; }

bool accesses_lane(Inst inst) {
  return inst.is(spv::OpCompositeExtract, spv::OpCompositeInsert) && inst.block() &&
         inst.def(index_word(inst) - 1).type().is_vector();
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst inst = state.module.def(step.instruction_result_id());
  REQUIRE(accesses_lane(inst), "wrong_opcode");
  const Inst index = state.module.def(step.constant_index_id());
  REQUIRE_OK(check_new_operand(state, index, inst));
  REQUIRE(index.type().is_int() && state.analyses.traits(index.type()).is_data(), "wrong_type");
  REQUIRE_SAFE(index_value(index) == inst[index_word(inst)], "index_differs");
  REQUIRE_SAFE(!state.facts.is_irrelevant(index), "irrelevant_value_matters");
  return inst;
}

void apply(State& state, const Step& step, const Inst& inst) {
  if (inst.is(spv::OpCompositeExtract)) {
    state.module.rewrite(inst, spv::OpVectorExtractDynamic, {inst[0], step.constant_index_id()});
  } else {
    state.module.rewrite(inst, spv::OpVectorInsertDynamic, {inst[1], inst[0], step.constant_index_id()});
  }
}

void propose(Proposer& p) {
  const Inst inst = p.any_inst({spv::OpCompositeExtract, spv::OpCompositeInsert}, accesses_lane);
  if (!inst) return;
  Step step;
  step.set_instruction_result_id(inst.id());
  step.set_constant_index_id(p.need_int(inst[index_word(inst)], p.random.coin()));
  // With a constant index, a compiler turns it straight back.
  if (p.submit(step) && !p.options.classic && p.random.coin()) hide_number(p, Use(inst, index_word(inst)));
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Turns an extraction from a vector, or an insertion, into its dynamic form.",
    .why_safe = "The index is a constant with the value of the old literal.",
    .sentence = "Makes {%instruction_result_id} take its index from {%constant_index_id}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "replace_constant_with_uniform replace_id_with_synonym",
});

}  // namespace morph::kinds::make_vector_operation_dynamic
