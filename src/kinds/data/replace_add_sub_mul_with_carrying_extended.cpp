#include "ir/annotations.h"
#include "kinds/proposer.h"

namespace morph::kinds::replace_add_sub_mul_with_carrying_extended {
namespace {

using Step = pb::TransformationReplaceAddSubMulWithCarryingExtended;

Ids fresh_ids(const Step& step) { return {step.struct_fresh_id()}; }

Refusal check_instruction(const Module& module, Inst inst) {
  const Type type = inst.type();
  REQUIRE(inst.is(spv::OpIAdd, spv::OpISub, spv::OpIMul), "wrong_opcode");
  REQUIRE(type.scalar().is_int() && inst.def(0).type() == type && inst.def(1).type() == type, "wrong_type");
  REQUIRE(inst.is(spv::OpIMul) || !type.is_signed(), "wrong_type");
  // They would end up on the extraction.
  REQUIRE(!decoration(module, inst.id(), spv::DecorationNoSignedWrap) &&
              !decoration(module, inst.id(), spv::DecorationNoUnsignedWrap),
          "decoration_not_allowed");
  return {};
}

Checked<Id> check(const State& state, const Step& step) {
  const Inst inst = state.module.def(step.result_id());
  REQUIRE_OK(check_instruction(state.module, inst));
  const Id pair = find_struct_type(state, {inst.type_id(), inst.type_id()});
  REQUIRE(pair != 0, "missing_type");
  return pair;
}

spv::Op extended_opcode(Inst inst) {
  if (inst.is(spv::OpIMul)) return inst.type().is_signed() ? spv::OpSMulExtended : spv::OpUMulExtended;
  return inst.is(spv::OpIAdd) ? spv::OpIAddCarry : spv::OpISubBorrow;
}

void apply(State& state, const Step& step, const Id& pair) {
  const Inst inst = state.module.def(step.result_id());
  Builder(state.module, inst).value(extended_opcode(inst), pair, step.struct_fresh_id(), inst.operands());
  state.module.rewrite(inst, spv::OpCompositeExtract, {step.struct_fresh_id(), 0});
}

void propose(Proposer& p) {
  const Inst inst = p.any_inst({spv::OpIAdd, spv::OpISub, spv::OpIMul},
                               [&](Inst found) { return !check_instruction(p.module, found); });
  if (!inst) return;
  p.need_struct_type({inst.type_id(), inst.type_id()});
  Step step;
  step.set_struct_fresh_id(p.fresh());
  step.set_result_id(inst.id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary =
        "Replaces an integer sum, difference or product with the form that also gives the carry or the high half.",
    .why_safe = "The low half is the same.",
    .sentence = "Takes {%result_id} from the low half of the extended operation {%struct_fresh_id}.",
    .propose = propose,
    .weight = 7,
    .follow_ups = "composite_extract push_id_through_variable",
});

}  // namespace morph::kinds::replace_add_sub_mul_with_carrying_extended
