#include "engine/pruning.h"

#include "analysis/analyses.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

bool is_name_or_decoration(spv::Op opcode) {
  return opcode == spv::OpName || opcode == spv::OpMemberName || opcode == spv::OpDecorate ||
         opcode == spv::OpMemberDecorate;
}

// Whether it stays for as long as its function does.
bool matters_even_unused(Inst inst) {
  if (inst.is(spv::OpDecorate)) return inst[1] == spv::DecorationBuiltIn || inst[1] == spv::DecorationLinkageAttributes;
  if (is_name_or_decoration(inst.opcode()) || is_constant(inst) || inst.module().type(inst.id())) return false;
  return !is_value(inst) || inst.is(spv::OpFunctionParameter, spv::OpFunctionCall) ||
         (own_effects(inst) & ~(effect::kReads | effect::kNeedsGuard)) != 0;
}

// By instruction index.
std::vector<bool> needed_instructions(const Module& module) {
  // By function index, where 0 is the module itself.
  std::vector<std::vector<Inst>> roots(module.function_rows());
  for (uint32_t row = 1; row < module.inst_rows(); ++row) {
    const Inst inst(&module, InstHandle{row});
    if (!inst.is_erased() && matters_even_unused(inst)) roots[inst.function().index()].push_back(inst);
  }
  std::vector<bool> needed(module.inst_rows());
  for (std::vector<Inst> work = std::move(roots[0]); !work.empty();) {
    const Inst inst = work.back();
    work.pop_back();
    if (!inst || needed[inst.index()]) continue;
    needed[inst.index()] = true;
    if (inst.function()) {
      const std::vector<Inst> body = std::exchange(roots[inst.function().index()], {});
      work.insert(work.end(), body.begin(), body.end());
    }
    work.push_back(module.def(inst.type_id()));
    for (uint32_t word = 0; word < inst.size(); ++word) {
      if (inst.is_id(word) || inst.role(word) == Role::Unknown) work.push_back(inst.def(word));
    }
  }
  return needed;
}

// The id that an instruction defines, names or decorates. 0 for none.
Id subject_of(std::span<const Word> inst) {
  const spv::Op opcode = to_opcode(inst[0] & spv::OpCodeMask);
  if (is_name_or_decoration(opcode)) return inst[1];
  const OpInfo* info = op_info(opcode);
  return info != nullptr && info->has_result ? inst[info->has_type ? 2 : 1] : 0;
}

}  // namespace

Words pruned(const Module& module) {
  const std::vector<bool> needed = needed_instructions(module);
  const Words words = module.words();
  Words kept(words.begin(), words.begin() + kHeaderWords);
  bool in_unused_function = false;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const auto inst = std::span(words).subspan(at, words[at] >> spv::WordCountShift);
    const Inst subject = module.def(subject_of(inst));
    const bool unused = subject && !needed[subject.index()];
    const Word opcode = inst[0] & spv::OpCodeMask;
    if (opcode == spv::OpFunction) in_unused_function = unused;
    if (!unused && !in_unused_function) kept.insert(kept.end(), inst.begin(), inst.end());
    if (opcode == spv::OpFunctionEnd) in_unused_function = false;
  }
  return kept;
}

}  // namespace morph
