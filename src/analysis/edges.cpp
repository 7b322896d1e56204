#include "analysis/edges.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/opcodes.h"

namespace morph {
namespace {

// The blocks that can be reached from a start without passing a given dominator of it.
class Detour {
 public:
  Detour(const ControlFlow& flow, Block start) : flow_(flow), pending_{start} {}

  // `avoided` strictly dominates the start and `block`, and only ever moves up the tree from call to call.
  bool reaches(Block block, Block avoided) {
    if (avoided != avoided_) extend(avoided);
    return reached_.contains(block.index());
  }

 private:
  // A path that leaves the dominator's subtree can come back only through it, so the walk stops there.
  void extend(Block avoided) {
    avoided_ = avoided;
    std::vector<Block> stack = std::exchange(pending_, {});
    while (!stack.empty()) {
      const Block block = stack.back();
      stack.pop_back();
      if (!flow_.strictly_dominates(avoided, block)) {
        pending_.push_back(block);
      } else if (reached_.insert(block.index()).second) {
        const Inst branch = block.terminator();
        for_each_target_word(branch, [&](uint32_t word) { stack.push_back(branch.def(word).block()); });
      }
    }
  }

  const ControlFlow& flow_;
  Block avoided_;
  std::vector<Block> pending_;
  std::unordered_set<uint32_t> reached_;
};

// The dominators that a function would have if one block had no successors.
class CutGraph {
 public:
  explicit CutGraph(Block cut) {
    for (const Block block : cut.function().blocks()) {
      nodes_.emplace(block.index(), static_cast<uint32_t>(nodes_.size() + 1));
    }
    Edges edges;
    for (const Block block : cut.function().blocks()) {
      if (block == cut) continue;
      for (const Block successor : block.successors()) edges.emplace_back(node(block), node(successor));
    }
    Adjacency successors;
    successors.build(cut.function().block_count() + 1, edges);
    tree_.build(successors, 1);
  }

  // Nodes are numbered in layout order.
  bool precedes_its_dominator(Block block) const { return tree_.parent(node(block)) > node(block); }

 private:
  uint32_t node(Block block) const { return nodes_.at(block.index()); }

  std::unordered_map<uint32_t, uint32_t> nodes_;
  DominatorTree tree_;
};

// `start` and what it structurally dominates are about to be cut off.
bool continues_outer_loop(const ControlFlow& flow, Block start) {
  return std::ranges::any_of(predecessors(flow.enclosing_loop(start).continue_target()),
                             [&](Block from) { return flow.structurally_dominates(start, from); });
}

// Whether the block, which is about to lose its edge from `from`, has no other way in, even structurally.
bool is_only_way_in(const ControlFlow& flow, Block from, Block block) {
  // A one-block loop names itself as its continue target, which is no way in.
  if (header_merging_at(block) || (loop_continuing_at(block) && block.continue_target() != block)) return false;
  return std::ranges::all_of(predecessors(block), [&](Block other) {
    return other == from || !flow.structurally_reachable(other) || flow.structurally_dominates(block, other);
  });
}

}  // namespace

std::vector<Block> break_targets(const ControlFlow& flow, Block from) {
  if (from.is_loop_header()) return {from.merge_block()};
  std::vector<Block> targets;
  const Block header = flow.enclosing_header(from);
  const Block loop = flow.enclosing_loop(from);
  if (header != loop) targets.push_back(header.merge_block());
  if (loop && (!flow.in_innermost_continue_construct(from) || flow.back_edge_block(loop) == from)) {
    targets.push_back(loop.merge_block());
  }
  return targets;
}

Block continue_target_from(const ControlFlow& flow, Block from) {
  if (from.is_loop_header()) return from.continue_target() == from ? Block() : from.continue_target();
  return flow.in_innermost_continue_construct(from) ? Block() : flow.enclosing_loop(from).continue_target();
}

bool edge_bypasses_definition(const ControlFlow& flow, Block from, Block to) {
  if (!flow.reachable(from)) return false;
  Detour detour(flow, to);
  // Only the dominators of `to` that do not dominate `from` lose anything.
  for (Block skipped = flow.immediate_dominator(to); skipped && !flow.dominates(skipped, from);
       skipped = flow.immediate_dominator(skipped)) {
    for (const Inst def : skipped.insts()) {
      if (def.id() == 0) continue;
      for (const Use use : from.module().uses(def.id())) {
        const Block where = block_of_use(use);
        if (flow.strictly_dominates(skipped, where) && detour.reaches(where, skipped)) return true;
      }
    }
  }
  return false;
}

EdgeLoss effect_of_losing_edge(const ControlFlow& flow, Block from) {
  const Block to = from.terminator().def(0).block();
  if (is_only_way_in(flow, from, to) && continues_outer_loop(flow, to)) return EdgeLoss::StrandsContinue;
  // The usual case: every path over the edge has a short cut, so no dominator changes.
  const Block dominator = flow.immediate_dominator(to);
  if (!flow.reachable(from) || (dominator != from && std::ranges::count(dominator.successors(), to) != 0)) {
    return EdgeLoss::Harmless;
  }
  const CutGraph graph(from);
  const bool spoilt =
      std::ranges::any_of(from.function().blocks(), [&](Block block) { return graph.precedes_its_dominator(block); });
  return spoilt ? EdgeLoss::BlockPrecedesDominator : EdgeLoss::Harmless;
}

bool is_merge_or_continue_target(Block block) { return header_merging_at(block) || loop_continuing_at(block); }

bool is_case_target(Block block) {
  return std::ranges::any_of(block.module().uses(block.id()), [&](Use use) {
    return use.inst().is(spv::OpSwitch) && use.inst().block().merge_block() != block;
  });
}

bool entry_point_reconverges_maximally(Inst entry_point) {
  constexpr Word kMaximallyReconverges = 6023;
  return std::ranges::any_of(entry_point.module().section(Section::ExecutionModes),
                             [&](Inst mode) { return mode[1] == kMaximallyReconverges && mode[0] == entry_point[1]; });
}

bool reconverges_maximally(const Module& module) {
  return std::ranges::any_of(module.section(Section::EntryPoints), entry_point_reconverges_maximally);
}

bool allows_equal_targets(const Module& module) {
  return module.version() < spirv_version(1, 6) && !reconverges_maximally(module);
}

Block block_of_use(Use use) {
  return use.inst().is(spv::OpPhi) ? use.inst().def(use.word() + 1).block() : use.inst().block();
}

bool is_laid_out_by_end_of(Inst def, Block block) { return !def.block() || !block.precedes(def.block()); }

std::vector<Block> distinct_predecessors(Block block) {
  std::vector<Block> found = predecessors(block);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace morph
