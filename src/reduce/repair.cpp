// Mending a function whose edges have changed.

#include <algorithm>

#include "analysis/edges.h"
#include "ir/opcodes.h"
#include "reduce/draft.h"

namespace morph::reduce {
namespace {

// A block that was unreachable all along stays until it is discarded, as the bug may lie in it.
std::vector<Block> blocks_cut_off(const Draft& draft, Function function) {
  const ControlFlow& flow = draft.analyses.flow(function);
  std::vector<Block> doomed;
  for (const Block block : function.blocks()) {
    if (flow.structurally_reachable(block)) continue;
    const Block before = draft.in_scene(block.label()).block();
    const bool was_unreachable = before && !draft.scene.analyses.flow(before).structurally_reachable(before);
    if (!was_unreachable || draft.is_discarded(block.label())) doomed.push_back(block);
  }
  return doomed;
}

void end_nowhere(Module& module, Block block) {
  if (block.merge()) module.erase(block.merge());
  module.rewrite(block.terminator(), spv::OpUnreachable, {});
}

void isolate(Module& module, Block doomed) {
  end_nowhere(module, doomed);
  for (const Use use : real_uses(doomed.label())) {
    if (is_branch(use.inst()) || is_merge(use.inst())) end_nowhere(module, use.inst().block());
  }
}

void fit_to_predecessors(Draft& draft, Inst phi) {
  Words entries;
  bool fits = true;
  for (const Block source : distinct_predecessors(phi.block())) {
    uint32_t word = 0;
    while (word < phi.size() && phi[word + 1] != source.id()) word += 2;
    fits &= word < phi.size();
    entries.push_back(word < phi.size() ? phi[word] : draft.stand_in(phi.type(), phi.function()));
    entries.push_back(source.id());
  }
  if (fits && entries.size() == phi.size()) return;
  if (entries.size() > 2) return draft.module.rewrite(phi, spv::OpPhi, entries);
  const bool has_value = !entries.empty() && entries[0] != phi.id();
  draft.replace(phi, has_value ? entries[0] : draft.stand_in(phi.type(), phi.function()));
  draft.module.erase(phi);
}

void mend_uses_in(Draft& draft, Block block) {
  for (const Inst inst : block.insts()) {
    for (uint32_t word = 0; word < inst.size(); ++word) {
      const Inst def = inst.is_id(word) ? inst.def(word) : Inst();
      if (!def.block() || !is_value(def) || draft.analyses.available_at(def, Use(inst, word))) continue;
      if (inst.is(spv::OpPhi) && def == inst) continue;
      draft.module.set_operand(inst, word, draft.stand_in(def.type(), block.function()));
    }
  }
}

// A block that loses a predecessor can gain a dominator that lies further down.
void put_dominators_first(Draft& draft, Function function) {
  const ControlFlow& flow = draft.analyses.flow(function);
  const std::vector<Block> order = flow.reverse_post_order();
  const auto is_too_early = [&](Block block) {
    return !block.is_entry() && block.precedes(flow.immediate_dominator(block));
  };
  if (std::ranges::none_of(order, is_too_early)) return;
  for (size_t at = 1; at < order.size(); ++at) draft.module.move_block(order[at], function, order[at - 1]);
}

}  // namespace

void repair_control_flow(Draft& draft, Function function) {
  const std::vector<Block> doomed = blocks_cut_off(draft, function);
  for (const Block block : doomed) isolate(draft.module, block);
  for (const Block block : function.blocks()) {
    for (const Inst phi : block.phis()) fit_to_predecessors(draft, phi);
  }
  for (const Block block : doomed) {
    for (const Inst inst : block.insts()) {
      if (is_value(inst) && !real_uses(inst).empty()) draft.replace_by_stand_in(inst);
    }
    draft.module.erase_block(block);
  }
  put_dominators_first(draft, function);
  for (const Block block : draft.analyses.flow(function).reverse_post_order()) mend_uses_in(draft, block);
}

}  // namespace morph::reduce
