#include "edit/values/renaming.h"

#include <algorithm>

#include "ir/annotations.h"

namespace morph {
namespace {

bool describes_value(Word which) {
  return which == spv::DecorationRelaxedPrecision || which == spv::DecorationNonUniform ||
         which == spv::DecorationAliased || which == spv::DecorationRestrict ||
         which == spv::DecorationAliasedPointer || which == spv::DecorationRestrictPointer ||
         which == spv::DecorationVolatile || which == spv::DecorationCoherent;
}

}  // namespace

Id Renaming::operator()(Id id) const {
  const auto found = ids_.find(id);
  return found == ids_.end() ? id : found->second;
}

Inst Renaming::copy(Module& module, Inst inst, Position position) const {
  Words operands = inst.operands();
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (inst.is_id(word)) operands[word] = (*this)(operands[word]);
  }
  const Inst copied = module.add(position, inst.opcode(), inst.type_id(), (*this)(inst.id()), operands);
  if (inst.id() != 0) copy_decorations(module, inst.id(), copied.id());
  return copied;
}

void Renaming::rename_operands(Module& module, Inst inst) const {
  for (uint32_t word = 0; word < inst.size(); ++word) {
    const Id renamed = inst.is_id(word) ? (*this)(inst[word]) : inst[word];
    if (renamed != inst[word]) module.set_operand(inst, word, renamed);
  }
}

Ids ids_of(const std::vector<Inst>& insts) {
  Ids ids;
  ids.reserve(insts.size());
  for (const Inst inst : insts) {
    if (inst.id() != 0) ids.push_back(inst.id());
  }
  return ids;
}

void copy_value_decorations(Module& module, Id from, Id to) {
  for (const Inst inst : decorations(module, from)) {
    if (describes_value(inst[1])) decorate(module, to, static_cast<spv::Decoration>(inst[1]));
  }
}

void decorate_as_stand_in(Module& module, Id value, Id stand_in) {
  copy_value_decorations(module, value, stand_in);
  if (decoration(module, value, spv::DecorationNoContraction)) decorate(module, stand_in, spv::DecorationNoContraction);
}

void move_to_new_result(Module& module, Inst inst, Id result) {
  const Id old = inst.id();
  module.set_result(inst, result);
  copy_decorations(module, old, result);
  // The validator allows NoSignedWrap and the like only on the operations that they are about.
  const auto suits_stand_in = [](Inst decoration) {
    return describes_value(decoration[1]) || decoration[1] == spv::DecorationNoContraction;
  };
  if (std::ranges::all_of(decorations(module, old), suits_stand_in)) return;
  erase_annotations(module, old);
  decorate_as_stand_in(module, result, old);
}

}  // namespace morph
