#include "ir/annotations.h"

#include <algorithm>

namespace morph {
namespace {

bool decorates_whole(Inst inst) { return inst.is(spv::OpDecorate, spv::OpDecorateId, spv::OpDecorateString); }
bool decorates_member(Inst inst) { return inst.is(spv::OpMemberDecorate, spv::OpMemberDecorateString); }

// They come first in a use list.
std::vector<Use> annotation_uses(const Module& module, Id id) {
  std::vector<Use> found;
  for (Use use = *module.uses(id).begin(); is_annotation(use); use = use.next()) found.push_back(use);
  return found;
}

}  // namespace

bool is_annotation(Use use) {
  const Inst inst = use.inst();
  if (inst.is(spv::OpGroupDecorate, spv::OpGroupMemberDecorate)) return use.word() > 0;
  return use.word() == 0 &&
         (decorates_whole(inst) || decorates_member(inst) || inst.is(spv::OpName, spv::OpMemberName));
}

std::vector<Inst> decorations(const Module& module, Id id) {
  std::vector<Inst> found;
  const auto collect = [&](Use use) {
    if (use.word() == 0 && (decorates_whole(use.inst()) || decorates_member(use.inst()))) found.push_back(use.inst());
  };
  for (const Use use : annotation_uses(module, id)) {
    collect(use);
    if (!use.inst().is(spv::OpGroupDecorate) || use.word() == 0) continue;
    for (const Use group_use : module.uses(use.inst()[0])) collect(group_use);
  }
  std::ranges::sort(found, &Inst::precedes);
  return found;
}

std::optional<Word> decoration(const Module& module, Id id, spv::Decoration which) {
  for (const Inst inst : decorations(module, id)) {
    if (decorates_whole(inst) && inst[1] == which) return inst[2];
  }
  return std::nullopt;
}

std::optional<Word> member_decoration(const Module& module, Id structure, uint32_t member, spv::Decoration which) {
  for (const Use use : annotation_uses(module, structure)) {
    const Inst inst = use.inst();
    if (decorates_member(inst) && inst[1] == member && inst[2] == which) return inst[3];
    if (inst.is(spv::OpGroupMemberDecorate) && use.word() > 0 && inst[use.word() + 1] == member) {
      if (const auto parameter = decoration(module, inst[0], which)) return parameter;
    }
  }
  return std::nullopt;
}

std::string name_of(const Module& module, Id id) {
  for (const Use use : annotation_uses(module, id)) {
    if (use.inst().is(spv::OpName)) return use.inst().string(1);
  }
  return "";
}

std::string member_name_of(const Module& module, Id structure, uint32_t member) {
  for (const Use use : annotation_uses(module, structure)) {
    if (use.inst().is(spv::OpMemberName) && use.inst()[1] == member) return use.inst().string(2);
  }
  return "";
}

void decorate(Module& module, Id id, spv::Decoration which) {
  module.add(Position::end_of(Section::Annotations), spv::OpDecorate, 0, 0, {id, which});
}

void copy_decorations(Module& module, Id from, Id to) {
  for (const Inst inst : decorations(module, from)) {
    Words operands = inst.operands();
    operands[0] = to;
    module.add(Position::end_of(Section::Annotations), inst.opcode(), 0, 0, operands);
  }
}

void erase_annotations(Module& module, Id id) {
  if (id == 0) return;
  std::vector<Inst> annotations;
  for (const Use use : annotation_uses(module, id)) annotations.push_back(use.inst());
  for (const Inst inst : annotations) {
    if (inst.is_erased()) continue;
    if (!inst.is(spv::OpGroupDecorate, spv::OpGroupMemberDecorate)) {
      module.erase(inst);
      continue;
    }
    const uint32_t stride = inst.is(spv::OpGroupDecorate) ? 1 : 2;
    Words kept = {inst[0]};
    for (uint32_t word = 1; word < inst.size(); ++word) {
      if (inst[word - (word - 1) % stride] != id) kept.push_back(inst[word]);
    }
    module.rewrite(inst, inst.opcode(), kept);
  }
}

}  // namespace morph
