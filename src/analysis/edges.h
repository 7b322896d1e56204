#pragma once

#include "analysis/control_flow.h"

// Whether a function stays valid when it gains or loses one edge. Each answer costs at most one pass over its blocks.
namespace morph {

// The merge blocks that `from` may gain an edge to: its own if it is a loop header, else that of the construct around
// it and that of the loop around it. A continue construct is left only by its back edge block.
std::vector<Block> break_targets(const ControlFlow& flow, Block from);

// The continue target that `from` may gain an edge to, or nothing.
Block continue_target_from(const ControlFlow& flow, Block from);

// Whether a new edge to the reachable block `to` would lead around a definition to one of its uses.
// It cannot spoil the layout, since blocks only lose dominators.
bool edge_bypasses_definition(const ControlFlow& flow, Block from, Block to);

// What goes wrong if a block that ends in OpBranch loses that edge. Definitions are safe: blocks only gain dominators.
enum class EdgeLoss : uint8_t {
  Harmless,
  BlockPrecedesDominator,
  // Code that is cut off from its loop would still branch to the continue target.
  StrandsContinue,
};
EdgeLoss effect_of_losing_edge(const ControlFlow& flow, Block from);

bool is_merge_or_continue_target(Block block);
bool is_case_target(Block block);

// Under maximal reconvergence, only loop headers and merge, continue and case targets may have several predecessors.
bool reconverges_maximally(const Module& module);
// The same, for one OpEntryPoint.
bool entry_point_reconverges_maximally(Inst entry_point);
// Whether both labels of an OpBranchConditional may be the same.
bool allows_equal_targets(const Module& module);

// Where a value is read. A phi reads it at the end of the matching predecessor.
Block block_of_use(Use use);

// Whether the layout lets an instruction at the end of `block` name `def`. In an unreachable block that is all it
// takes.
bool is_laid_out_by_end_of(Inst def, Block block);

// predecessors(), with each block once.
std::vector<Block> distinct_predecessors(Block block);

}  // namespace morph
