#include "edit/declarations/lookup.h"

#include "edit/declarations/stages.h"
#include "ir/constants.h"

namespace morph {

Id find_struct_type(const State& state, const Ids& members) {
  for (const Inst inst : state.module.declarations(spv::OpTypeStruct, 0, members)) {
    const TypeTraits traits = state.analyses.traits(Type(inst));
    if (!traits.interface && !traits.explicit_layout) return inst.id();
  }
  return 0;
}

Id find_declared(const State& state, spv::Op opcode, Id type, const Words& operands, Relevance relevance) {
  for (const Inst inst : state.module.declarations(opcode, type, operands)) {
    if (state.facts.is_irrelevant(inst) == (relevance == Relevance::Irrelevant) && is_usable_in_every_stage(inst)) {
      return inst.id();
    }
  }
  return 0;
}

Id find_scalar(const State& state, Type type, uint64_t bits, Relevance relevance) {
  if (!type.is_bool()) return find_declared(state, spv::OpConstant, type.id(), constant_words(type, bits), relevance);
  return find_declared(state, bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, type.id(), {}, relevance);
}

Id find_bool(const State& state, bool value, Relevance relevance) {
  return find_scalar(state, state.module.type(find_bool_type(state.module)), value ? 1 : 0, relevance);
}

Id find_splat(const State& state, Type type, uint64_t bits, Relevance relevance) {
  if (!type.is_vector() && !type.is_matrix()) return find_scalar(state, type, bits, relevance);
  const Ids parts(type.part_count(), find_splat(state, type.part(), bits, relevance));
  return find_declared(state, spv::OpConstantComposite, type.id(), parts, relevance);
}

Id find_zero(const State& state, Type type, Relevance relevance) {
  if (!type.is_composite()) return find_scalar(state, type, 0, relevance);
  // These bounds also bound the recursion.
  const TypeTraits traits = state.analyses.traits(type);
  if (traits.depth > 32 || traits.scalars > kMaxInstructionWords || type.part_count() > kMaxInstructionWords) return 0;
  Ids parts;
  for (uint32_t i = 0; i < type.part_count(); ++i) {
    parts.push_back(i > 0 && type.part(i) == type.part(i - 1) ? parts.back()
                                                              : find_zero(state, type.part(i), relevance));
    if (parts.back() == 0) return 0;
  }
  return find_declared(state, spv::OpConstantComposite, type.id(), parts, relevance);
}

}  // namespace morph
