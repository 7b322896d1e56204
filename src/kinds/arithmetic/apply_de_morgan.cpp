#include "edit/values/expansion.h"
#include "ir/annotations.h"
#include "kinds/proposer.h"

namespace morph::kinds::apply_de_morgan {
namespace {

using Step = pb::TransformationApplyDeMorgan;

constexpr size_t kNewInstructions = 3;

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

spv::Op negation_for(Inst inst) { return inst.type().scalar().is_bool() ? spv::OpLogicalNot : spv::OpNot; }

spv::Op dual_of(Inst inst) {
  if (inst.type().scalar().is_bool()) return inst.is(spv::OpLogicalAnd) ? spv::OpLogicalOr : spv::OpLogicalAnd;
  return inst.is(spv::OpBitwiseAnd) ? spv::OpBitwiseOr : spv::OpBitwiseAnd;
}

Checked<Expansion> check(const State& state, const Step& step) {
  const Inst inst = state.module.def(step.instruction_id());
  REQUIRE(inst.block() && inst.is(spv::OpLogicalAnd, spv::OpLogicalOr, spv::OpBitwiseAnd, spv::OpBitwiseOr),
          "wrong_opcode");
  REQUIRE(state.analyses.traits(inst.type()).is_data(), "type_is_not_data");
  // The complement of a small number does not fit 16 bits.
  REQUIRE_SAFE(!decoration(state.module, inst.id(), spv::DecorationRelaxedPrecision), "precision_is_relaxed");
  Expansion out(step.fresh_ids());
  const Id left = out.add(negation_for(inst), inst.type(), {inst[0]});
  const Id right = out.add(negation_for(inst), inst.type(), {inst[1]});
  out.add(dual_of(inst), inst.type(), {left, right});
  REQUIRE(out.uses_every_id(), "wrong_number_of_fresh_ids");
  return out;
}

void apply(State& state, const Step& step, const Expansion& expansion) {
  const Inst inst = state.module.def(step.instruction_id());
  state.module.rewrite(inst, negation_for(inst), {expansion.emit_before(state.module, inst)});
}

void propose(Proposer& p) {
  const Inst inst = p.any_inst({spv::OpLogicalAnd, spv::OpLogicalOr, spv::OpBitwiseAnd, spv::OpBitwiseOr});
  if (!inst || !p.has_room(kNewInstructions)) return;
  Step step;
  step.set_instruction_id(inst.id());
  assign(step.mutable_fresh_ids(), p.fresh(kNewInstructions));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Rewrites a logical or bitwise and as a negated or of negations, or the other way round.",
    .why_safe = "By De Morgan's laws the result is the same, and each operand is still read once.",
    .sentence = "Rewrites {%instruction_id} by De Morgan's law, with {%fresh_ids}.",
    .propose = propose,
    .weight = 5,
    .follow_ups = "swap_commutable_operands equation_instruction add_algebraic_synonym",
});

}  // namespace morph::kinds::apply_de_morgan
