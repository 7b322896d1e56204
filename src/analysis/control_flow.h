#pragma once

#include <vector>

#include "analysis/dominator_tree.h"
#include "ir/module.h"

namespace morph {

// One entry for each edge, unreachable predecessors included, in layout order. It reads use lists and needs no
// analysis.
std::vector<Block> predecessors(Block block);
// The header whose merge block, or the loop header whose continue target, this is. Nothing if there is none.
Block header_merging_at(Block block);
Block loop_continuing_at(Block block);

// The graph of one function, as it was when built. Each part is computed on first use.
// A block of another function, or nothing, counts as unreachable.
class ControlFlow {
 public:
  // `numbers` is a side table, by block index, that the functions of a module share.
  explicit ControlFlow(std::vector<uint32_t>& numbers) : numbers_(&numbers) {}
  void build(Function function);

  bool reachable(Block block) const { return dominators_.reaches(node(block)); }
  // A reachable block dominates itself. An unreachable one neither dominates nor is dominated.
  bool dominates(Block a, Block b) const { return dominators_.dominates(node(a), node(b)); }
  bool strictly_dominates(Block a, Block b) const { return a != b && dominates(a, b); }
  Block immediate_dominator(Block block) const { return blocks_[dominators_.parent(node(block))]; }
  // Every path from `b` to a block without successors passes `a`. False if `b` has no such path.
  bool post_dominates(Block a, Block b) const { return post_dominators().dominates(node(a), node(b)); }
  // The reachable blocks, each after its dominators.
  std::vector<Block> reverse_post_order() const { return blocks_of(dominators_.order()); }

  // "Structurally" is the specification's word: a header also has edges to its merge block and continue target.
  bool structurally_reachable(Block block) const { return structural_dominators().reaches(node(block)); }
  bool structurally_dominates(Block a, Block b) const { return structural_dominators().dominates(node(a), node(b)); }
  std::vector<Block> structural_order() const { return blocks_of(structural_dominators().order()); }

  // The header of the innermost construct, loop or switch around the block. A header belongs to the construct
  // around its own, and so does its merge block. A continue construct belongs to its loop.
  Block enclosing_header(Block block) const { return blocks_[nesting(block).header]; }
  Block enclosing_loop(Block block) const { return blocks_[nesting(block).loop]; }
  // Only a switch that no loop separates from the block.
  Block enclosing_switch(Block block) const { return blocks_[nesting(block).switch_header]; }
  // Of enclosing_loop(), or the block is a loop header that is its own continue target.
  bool in_innermost_continue_construct(Block block) const;
  // Of any loop around it, or as above.
  bool in_continue_construct(Block block) const;
  // Whether the block is inside the header's construct, at any depth. The header is; its merge block is not.
  bool in_construct(Block header, Block block) const;
  // The block that branches back to this loop header.
  Block back_edge_block(Block loop_header) const;

 private:
  struct Nesting {
    uint32_t header = 0;
    uint32_t loop = 0;
    uint32_t switch_header = 0;
    bool in_innermost_continue = false;
    bool in_any_continue = false;
  };
  struct LazyTree {
    DominatorTree tree;
    bool built = false;
  };

  uint32_t node(Block block) const {
    const uint32_t number = block.index() < numbers_->size() ? (*numbers_)[block.index()] : 0;
    return number < blocks_.size() && blocks_[number] == block ? number : 0;
  }
  std::vector<Block> blocks_of(std::span<const uint32_t> nodes) const;
  const DominatorTree& structural_dominators() const;
  const DominatorTree& post_dominators() const;
  const Nesting& nesting(Block block) const;
  void build_tree(DominatorTree& tree, const Edges& edges, uint32_t root) const;

  std::vector<uint32_t>* numbers_;
  // By node: nothing, the blocks in layout order, and nothing again for the exit that post-dominance starts from.
  std::vector<Block> blocks_;
  Edges edges_;
  mutable Adjacency successors_;
  DominatorTree dominators_;
  mutable LazyTree structural_dominators_;
  mutable LazyTree post_dominators_;
  mutable std::vector<Nesting> nesting_;
};

}  // namespace morph
