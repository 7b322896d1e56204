// Cuts that take a label and a branch away, and keep the order of all else.

#include <algorithm>

#include "analysis/edges.h"
#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"

namespace morph::reduce {
namespace {

// The block that it can be appended to.
Block sole_source_of(Block block) {
  const std::vector<Block> sources = predecessors(block);
  if (sources.size() != 1 || sources[0] == block || !sources[0].terminator().is(spv::OpBranch)) return {};
  return sources[0].merge() && block.merge() ? Block() : sources[0];
}

Cuts list_mergeable_blocks(const Scene& scene) {
  return cuts_where(scene.code, [](Inst inst) { return inst.is(spv::OpLabel) && sole_source_of(inst.block()); });
}

void merge_into_source(Draft& draft, Inst label, uint64_t /*choice*/) {
  Module& module = draft.module;
  const Block block = label.block();
  const Block source = sole_source_of(block);
  if (!source) return;
  for (const Inst phi : block.phis()) {
    draft.replace(phi, phi[0]);
    module.erase(phi);
  }
  const Inst loop_merge = source.merge();
  module.erase(source.terminator());
  for (const Inst inst : block.insts()) module.move(inst, Position::end_of(source));
  if (loop_merge) module.move(loop_merge, Position::before(source.terminator()));
  draft.replace(label, source.id());
  module.erase_block(block);
}

// The block that its predecessors can branch to instead. No branch may get equal targets: that is rare in real code,
// and a reduction would slide into the bugs that it triggers.
Block bypass_target_of(Block block) {
  if (block.is_entry() || !block.first().is(spv::OpBranch)) return {};
  const Block target = block.successors()[0];
  const std::vector<Block> others = predecessors(target);
  const auto reaches_both = [&](Block source) { return std::ranges::count(others, source) != 0; };
  return target == block || std::ranges::any_of(predecessors(block), reaches_both) ? Block() : target;
}

Cuts list_empty_blocks(const Scene& scene) {
  return cuts_where(scene.code, [](Inst inst) { return inst.is(spv::OpLabel) && bypass_target_of(inst.block()); });
}

void bypass_block(Draft& draft, Inst label, uint64_t /*choice*/) {
  const Block block = label.block();
  const Block target = bypass_target_of(block);
  if (!target) return;
  for (const Inst phi : target.phis()) {
    Words entries;
    for (uint32_t word = 0; word < phi.size(); word += 2) {
      const Block parent = phi.def(word + 1).block();
      for (const Block source : parent == block ? distinct_predecessors(block) : std::vector{parent}) {
        entries.insert(entries.end(), {phi[word], source.id()});
      }
    }
    draft.module.rewrite(phi, spv::OpPhi, entries);
  }
  draft.replace(label, target.id());
  draft.module.erase_block(block);
}

}  // namespace

const Reduction kMergeBlocks = {list_mergeable_blocks, merge_into_source};
const Reduction kBypassEmptyBlocks = {list_empty_blocks, bypass_block};

}  // namespace morph::reduce
