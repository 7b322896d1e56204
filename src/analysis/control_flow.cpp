#include "analysis/control_flow.h"

#include <algorithm>
#include <utility>

#include "ir/opcodes.h"

namespace morph {
namespace {

constexpr uint32_t kEntryNode = 1;

Block header_naming(Block block, uint32_t word) {
  if (!block) return {};
  for (const Use use : block.module().uses(block.id())) {
    if (is_merge(use.inst()) && use.word() == word) return use.inst().block();
  }
  return {};
}

}  // namespace

std::vector<Block> predecessors(Block block) {
  std::vector<Block> found;
  if (!block) return found;
  for (const Use use : block.module().uses(block.id())) {
    if (is_branch(use.inst())) found.push_back(use.inst().block());
  }
  std::ranges::sort(found, &Block::precedes);
  return found;
}

Block header_merging_at(Block block) { return header_naming(block, 0); }

Block loop_continuing_at(Block block) { return header_naming(block, 1); }

void ControlFlow::build(Function function) {
  blocks_.assign(1, Block());
  if (function) numbers_->resize(function.module().block_rows());
  for (const Block block : function.blocks()) {
    (*numbers_)[block.index()] = static_cast<uint32_t>(blocks_.size());
    blocks_.push_back(block);
  }
  edges_.clear();
  for (uint32_t from = kEntryNode; from < blocks_.size(); ++from) {
    const Inst branch = blocks_[from].terminator();
    for_each_target_word(branch, [&](uint32_t word) { edges_.emplace_back(from, branch[word]); });
  }
  // Labels become nodes in a loop of their own, so that in a large module the cache misses overlap.
  for (auto& edge : edges_) edge.second = node(function.module().def(edge.second).block());
  blocks_.emplace_back();
  build_tree(dominators_, edges_, kEntryNode);
  structural_dominators_.built = false;
  post_dominators_.built = false;
  nesting_.clear();
}

void ControlFlow::build_tree(DominatorTree& tree, const Edges& edges, uint32_t root) const {
  successors_.build(static_cast<uint32_t>(blocks_.size()), edges);
  tree.build(successors_, root);
}

const DominatorTree& ControlFlow::structural_dominators() const {
  if (std::exchange(structural_dominators_.built, true)) return structural_dominators_.tree;
  // These edges come first, so that the order puts a construct's blocks before its continue target and merge block.
  Edges edges;
  edges.reserve(edges_.size() * 2);
  for (uint32_t from = kEntryNode; from < blocks_.size(); ++from) {
    const Inst merge = blocks_[from].merge();
    if (merge) edges.emplace_back(from, node(merge.def(0).block()));
    if (merge.is(spv::OpLoopMerge)) edges.emplace_back(from, node(merge.def(1).block()));
  }
  edges.insert(edges.end(), edges_.begin(), edges_.end());
  build_tree(structural_dominators_.tree, edges, kEntryNode);
  return structural_dominators_.tree;
}

const DominatorTree& ControlFlow::post_dominators() const {
  if (std::exchange(post_dominators_.built, true)) return post_dominators_.tree;
  const auto exit = static_cast<uint32_t>(blocks_.size() - 1);
  Edges reversed;
  reversed.reserve(edges_.size() + 4);
  for (const auto& [from, to] : edges_) reversed.emplace_back(to, from);
  for (uint32_t from = kEntryNode; from < exit; ++from) {
    if (!is_branch(blocks_[from].terminator())) reversed.emplace_back(exit, from);
  }
  build_tree(post_dominators_.tree, reversed, exit);
  return post_dominators_.tree;
}

const ControlFlow::Nesting& ControlFlow::nesting(Block block) const {
  if (!nesting_.empty()) return nesting_[node(block)];
  nesting_.resize(blocks_.size());
  const DominatorTree& tree = structural_dominators();
  for (const uint32_t current : tree.order()) {
    const uint32_t parent = tree.parent(current);
    const Inst merge = blocks_[parent].merge();
    Nesting inside = nesting_[parent];
    if (merge && merge[0] != blocks_[current].id()) {
      inside.header = parent;
      if (merge.next().is(spv::OpSwitch)) inside.switch_header = parent;
      if (merge.is(spv::OpLoopMerge)) {
        inside.loop = parent;
        inside.switch_header = 0;
        inside.in_innermost_continue = merge[1] == blocks_[current].id() || merge[1] == blocks_[parent].id();
        inside.in_any_continue |= inside.in_innermost_continue;
      }
    }
    nesting_[current] = inside;
  }
  return nesting_[node(block)];
}

bool ControlFlow::in_innermost_continue_construct(Block block) const {
  return nesting(block).in_innermost_continue || (block && block.continue_target() == block);
}

bool ControlFlow::in_continue_construct(Block block) const {
  return nesting(block).in_any_continue || in_innermost_continue_construct(block);
}

bool ControlFlow::in_construct(Block header, Block block) const {
  return header.merge() && structurally_dominates(header, block) &&
         !structurally_dominates(header.merge_block(), block);
}

Block ControlFlow::back_edge_block(Block loop_header) const {
  for (const Block from : predecessors(loop_header)) {
    if (structurally_dominates(loop_header, from)) return from;
  }
  return {};
}

std::vector<Block> ControlFlow::blocks_of(std::span<const uint32_t> nodes) const {
  std::vector<Block> found;
  found.reserve(nodes.size());
  for (const uint32_t number : nodes) {
    if (blocks_[number]) found.push_back(blocks_[number]);
  }
  return found;
}

}  // namespace morph
