// Marks what a draft still needs, and writes only that.

#include <algorithm>
#include <array>

#include "ir/opcodes.h"
#include "reduce/draft.h"

namespace morph::reduce {
namespace {

// By instruction index: whether anything in the module uses it, as an operand or as a type.
std::vector<bool> used_instructions(const Module& module) {
  std::vector<bool> used(module.inst_rows());
  for (const Inst inst : instructions_of(module)) {
    used[inst.type().index()] = true;
    for (uint32_t word = 0; word < inst.size(); ++word) {
      if (inst.is_id(word) && !is_mere_mention(Use(inst, word))) used[inst.def(word).index()] = true;
    }
  }
  return used;
}

// A cut may have narrowed the member. SPIR-V then forbids the decoration, but the validator does not check that.
bool lays_out_what_is_no_matrix(Inst note) {
  constexpr std::array<Word, 3> kLayouts = {spv::DecorationRowMajor, spv::DecorationColMajor,
                                            spv::DecorationMatrixStride};
  if (!note.is(spv::OpMemberDecorate) || std::ranges::count(kLayouts, note[2]) == 0) return false;
  Type member = Type(note.def(0)).part(note[1]);
  while (member.is(spv::OpTypeArray, spv::OpTypeRuntimeArray)) member = member.part();
  return !member.is_matrix();
}

class Marker {
 public:
  Marker(const Draft& draft, Sweep sweep)
      : draft_(draft), sweep_(sweep), was_used_(used_instructions(draft.scene.module)) {}

  // By instruction index.
  std::vector<bool> needed() {
    // By function index, where 0 is the module itself. A function's roots count once the function does.
    std::vector<std::vector<Inst>> roots(draft_.module.function_rows());
    for (const Inst inst : instructions_of(draft_.module)) {
      if (is_root(inst)) roots[inst.is(spv::OpFunction) ? 0 : inst.function().index()].push_back(inst);
    }
    std::vector<bool> marks(draft_.module.inst_rows());
    for (std::vector<Inst> work = std::move(roots[0]); !work.empty();) {
      const Inst inst = work.back();
      work.pop_back();
      if (!inst || marks[inst.index()]) continue;
      marks[inst.index()] = true;
      if (inst.is(spv::OpFunction)) std::ranges::copy(roots[inst.function().index()], std::back_inserter(work));
      add_needs(inst, work);
    }
    return marks;
  }

 private:
  bool is_root(Inst inst) const {
    if (inst.is(spv::OpLabel, spv::OpFunctionParameter) || is_terminator(inst) || is_merge(inst)) return true;
    if (draft_.is_discarded(inst)) return false;
    if (inst.id() == 0) return inst.size() == 0 || !inst.is_id(0) || !is_mere_mention(Use(inst, 0));
    if (has_effects(inst)) return true;
    return draft_.in_scene(inst) && (!was_used_[inst.index()] || (inst.block() && sweep_ == Sweep::Declarations));
  }

  void add_needs(Inst inst, std::vector<Inst>& work) const {
    work.push_back(inst.type());
    for (uint32_t word = 0; word < inst.size(); ++word) {
      const bool is_needed = inst.is_id(word) ? !is_mere_mention(Use(inst, word)) : inst.role(word) == Role::Unknown;
      if (is_needed) work.push_back(inst.def(word));
    }
    if (inst.id() == 0) return;
    for (const Use use : draft_.module.uses(inst.id())) {
      if (use.word() != 0 || !is_mere_mention(use) || draft_.is_discarded(use.inst())) continue;
      if (!lays_out_what_is_no_matrix(use.inst())) work.push_back(use.inst());
    }
  }

  const Draft& draft_;
  Sweep sweep_;
  std::vector<bool> was_used_;
};

void drop_from_interface(Module& module, Inst entry_point) {
  Words kept;
  for (uint32_t word = 0; word < entry_point.size(); ++word) {
    if (!entry_point.is_id(word) || entry_point.def(word)) kept.push_back(entry_point[word]);
  }
  if (kept.size() != entry_point.size()) module.rewrite(entry_point, spv::OpEntryPoint, kept);
}

// The IR can remove neither whole functions nor line instructions.
Words without_functions(const Words& words, const std::set<Id>& functions, bool drops_lines) {
  Words kept(words.begin(), words.begin() + kHeaderWords);
  bool is_in_dropped_function = false;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const auto inst = std::span(words).subspan(at, words[at] >> spv::WordCountShift);
    const Word opcode = inst[0] & spv::OpCodeMask;
    if (opcode == spv::OpFunction) is_in_dropped_function = functions.contains(inst[2]);
    const bool is_dropped_line = drops_lines && (opcode == spv::OpLine || opcode == spv::OpNoLine);
    if (!is_in_dropped_function && !is_dropped_line) kept.insert(kept.end(), inst.begin(), inst.end());
    if (opcode == spv::OpFunctionEnd) is_in_dropped_function = false;
  }
  return kept;
}

}  // namespace

Words swept(Draft& draft, Sweep sweep) {
  Module& module = draft.module;
  const std::vector<bool> needed = Marker(draft, sweep).needed();
  std::set<Id> functions;
  for (const Inst inst : instructions_of(module)) {
    if (needed[inst.index()] || inst.is_erased()) continue;
    if (inst.is(spv::OpFunction)) functions.insert(inst.id());
    if (needed[inst.function().inst().index()] || !inst.function()) module.erase(inst);
  }
  for (const Inst entry_point : module.section(Section::EntryPoints)) drop_from_interface(module, entry_point);
  return without_functions(module.words(), functions, draft.drops_line_instructions);
}

}  // namespace morph::reduce
