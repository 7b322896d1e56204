#include "analysis/region.h"

#include <algorithm>
#include <unordered_set>

#include "ir/opcodes.h"

namespace morph {

std::optional<Region> Region::between(Block entry, Block exit) {
  if (!entry || entry.function() != exit.function() || exit.precedes(entry)) return std::nullopt;
  Region region;
  region.entry_ = entry;
  region.exit_ = exit;
  region.blocks_ = {entry};
  std::unordered_set<uint32_t> seen = {entry.index()};
  for (size_t next = 0; next < region.blocks_.size(); ++next) {
    const Block block = region.blocks_[next];
    if (block == exit) continue;
    if (!is_branch(block.terminator())) return std::nullopt;
    for (const Block successor : block.successors()) {
      if (seen.insert(successor.index()).second) region.blocks_.push_back(successor);
    }
  }
  if (!seen.contains(exit.index())) return std::nullopt;
  std::ranges::sort(region.blocks_, &Block::precedes);
  return region;
}

bool Region::contains(Block block) const {
  return block.function() == entry_.function() && std::ranges::binary_search(blocks_, block, &Block::precedes);
}

std::vector<Inst> Region::insts() const {
  std::vector<Inst> found;
  for (const Block block : blocks_) {
    for (const Inst inst : block.insts()) {
      if (block != exit_ || holds(inst)) found.push_back(inst);
    }
  }
  return found;
}

bool Region::has_single_entry() const {
  return std::ranges::all_of(blocks_, [&](Block block) {
    return std::ranges::all_of(predecessors(block),
                               [&](Block from) { return (contains(from) && from != exit_) != (block == entry_); });
  });
}

bool Region::holds_whole_constructs() const {
  return std::ranges::all_of(blocks_, [&](Block block) {
    const auto inside = [&](Block other) { return !other || contains(other); };
    return inside(header_merging_at(block)) && inside(loop_continuing_at(block)) &&
           (block == exit_ || (inside(block.merge_block()) && inside(block.continue_target())));
  });
}

bool Region::holds(Inst inst) const {
  return inst.block() == exit_ ? inst != exit_.terminator() && inst != exit_.merge() : contains(inst.block());
}

std::vector<Use> Region::uses_outside(Inst def) const {
  std::vector<Use> found;
  if (def.id() == 0) return found;
  for (const Use use : def.module().uses(def.id())) {
    if (use.inst().block() && !holds(use.inst())) found.push_back(use);
  }
  return found;
}

std::vector<Inst> Region::inputs() const {
  std::vector<Inst> found;
  for (const Inst inst : insts()) {
    for (uint32_t word = 0; word < inst.size(); ++word) {
      const Inst def = inst.is_id(word) ? inst.def(word) : Inst();
      if (def.function() == entry_.function() && !def.is(spv::OpFunction) && !contains(def.block())) {
        found.push_back(def);
      }
    }
  }
  std::ranges::sort(found, [](Inst a, Inst b) {
    if (a.block() == b.block()) return a.precedes(b);
    return b.block() && (!a.block() || a.block().precedes(b.block()));
  });
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<Inst> Region::outputs() const {
  std::vector<Inst> found = insts();
  std::erase_if(found, [&](Inst inst) { return uses_outside(inst).empty(); });
  return found;
}

bool is_convergent(const Analyses& analyses, Block block) {
  return std::ranges::any_of(block.insts(),
                             [&](Inst inst) { return (analyses.effects(inst) & effect::kConvergent) != 0; });
}

Block only_predecessor(Block block) {
  const std::vector<Block> all = predecessors(block);
  return !all.empty() && all.front() == all.back() ? all.front() : Block();
}

}  // namespace morph
