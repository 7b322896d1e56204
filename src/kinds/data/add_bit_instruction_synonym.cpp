#include "edit/values/expansion.h"
#include "ir/annotations.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_bit_instruction_synonym {
namespace {

using Step = pb::TransformationAddBitInstructionSynonym;

// Vulkan has bit fields at this width only.
constexpr uint32_t kBits = 32;

Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

Refusal check_instruction(const State& state, Inst inst) {
  REQUIRE(inst.is(spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpBitwiseAnd, spv::OpNot), "wrong_opcode");
  REQUIRE(inst.type().is_int() && inst.type().width() == kBits, "wrong_type");
  REQUIRE(state.module.has_capability(spv::CapabilityShader), "missing_capability");
  REQUIRE_SAFE(!decoration(state.module, inst.id(), spv::DecorationRelaxedPrecision), "precision_is_relaxed");
  for (uint32_t word = 0; word < inst.size(); ++word) {
    REQUIRE(inst.def(word).type() == inst.type(), "wrong_type");
    REQUIRE_SAFE(state.facts.can_have_synonyms(inst.def(word)) || state.facts.is_irrelevant(inst),
                 "operand_is_irrelevant");
  }
  return {};
}

Expansion expansion_of(Inst inst, const Step& step, const Ids& numbers) {
  Expansion out(step.fresh_ids());
  Ids bits;
  for (const Id offset : numbers) {
    Ids operands = inst.operands();
    for (Id& operand : operands) operand = out.add(spv::OpBitFieldUExtract, inst.type(), {operand, offset, numbers[1]});
    bits.push_back(out.add(inst.opcode(), inst.type(), operands));
  }
  Id whole = bits[0];
  for (uint32_t i = 1; i < kBits; ++i)
    whole = out.add(spv::OpBitFieldInsert, inst.type(), {whole, bits[i], numbers[i], numbers[1]});
  return out;
}

Checked<Expansion> check(const State& state, const Step& step) {
  const Inst inst = state.module.def(step.instruction_result_id());
  REQUIRE_OK(check_instruction(state, inst));
  const Type number = state.module.type(find_int_type(state.module, kBits, false));
  Ids numbers;
  for (uint32_t i = 0; i < kBits; ++i) {
    numbers.push_back(find_scalar(state, number, i));
    REQUIRE(numbers.back() != 0, "missing_constant");
  }
  Expansion expansion = expansion_of(inst, step, numbers);
  REQUIRE(expansion.uses_every_id(), "wrong_number_of_fresh_ids");
  return expansion;
}

void apply(State& state, const Step& step, const Expansion& expansion) {
  const Id synonym = expansion.emit_before(state.module, state.module.def(step.instruction_result_id()));
  state.facts.add_synonym(state.module, synonym, step.instruction_result_id());
}

void propose(Proposer& p) {
  const Inst inst = p.any_inst({spv::OpBitwiseOr, spv::OpBitwiseXor, spv::OpBitwiseAnd, spv::OpNot},
                               [&](Inst found) { return !check_instruction(p.state, found); });
  const size_t count = (inst.size() + 2) * size_t{kBits} - 1;
  // Its own output is more of the same, and would soon be all that there is.
  if (!inst || inst.def(0).is(spv::OpBitFieldUExtract) || !p.random.percent(30) || !p.has_room(count)) return;
  for (uint32_t i = 0; i < kBits; ++i) p.need_int(i, false);
  Step step;
  step.set_instruction_result_id(inst.id());
  assign(step.mutable_fresh_ids(), p.fresh(count));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Works out a bitwise operation again, one bit at a time, as a synonym.",
    .why_safe = "Each bit of the result depends on that bit of the operands alone.",
    .sentence = "Works out {%instruction_result_id} again, one bit at a time.",
    .propose = propose,
    .weight = 1,
    .follow_ups = "replace_id_with_synonym",
});

}  // namespace morph::kinds::add_bit_instruction_synonym
