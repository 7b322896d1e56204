#include "edit/flow/flow_rules.h"

#include <algorithm>

#include "analysis/edges.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

bool may_name_label(Inst inst, uint32_t word) {
  if (inst.is(spv::OpPhi)) return word % 2 == 1;
  return is_merge(inst) || inst.is(spv::OpBranch) || (is_branch(inst) && word > 0);
}

Refusal check_place(Inst inst) {
  const Inst previous = inst.previous();
  if (inst.is(spv::OpVariable)) {
    REQUIRE(inst.block().is_entry() && previous.is(spv::OpLabel, spv::OpVariable), "instruction_out_of_place");
  } else if (inst.is(spv::OpPhi)) {
    REQUIRE(!inst.block().is_entry() && previous.is(spv::OpLabel, spv::OpPhi), "instruction_out_of_place");
  } else if (is_merge(inst)) {
    const spv::Op other_branch = inst.is(spv::OpLoopMerge) ? spv::OpBranch : spv::OpSwitch;
    REQUIRE(inst.next().is(spv::OpBranchConditional, other_branch), "instruction_out_of_place");
  }
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (!inst.is_id(word)) continue;
    REQUIRE(inst.def(word).is(spv::OpLabel) == may_name_label(inst, word), "malformed_instruction");
    REQUIRE(inst.def(word) != inst.function().entry().label() || inst.is(spv::OpPhi), "branch_to_entry_block");
  }
  return {};
}

Refusal check_phis(Block block) {
  if (!block.first().is(spv::OpPhi)) return {};
  const std::vector<Block> expected = distinct_predecessors(block);
  for (const Inst phi : block.phis()) {
    std::vector<Block> named;
    for (uint32_t word = 1; word < phi.size(); word += 2) named.push_back(phi.def(word).block());
    std::ranges::sort(named, &Block::precedes);
    REQUIRE(named == expected, "phi_does_not_match_predecessors");
  }
  return {};
}

bool definition_reaches(const ControlFlow& flow, Inst user, uint32_t word) {
  const Inst def = user.def(word);
  if (!def.block() || def.is(spv::OpLabel)) return true;
  if (user.is(spv::OpPhi)) {
    const Block from = user.def(word + 1).block();
    return !flow.reachable(from) || flow.dominates(def.block(), from);
  }
  if (def.block() == user.block()) return def.precedes(user);
  return flow.reachable(user.block()) ? flow.dominates(def.block(), user.block()) : def.block().precedes(user.block());
}

Refusal check_header(const ControlFlow& flow, Block header) {
  const Block merge = header.merge_block();
  REQUIRE(header_merging_at(merge) == header && !loop_continuing_at(merge), "merge_block_is_shared");
  REQUIRE(merge != header && flow.structurally_dominates(header, merge), "header_does_not_dominate_merge");
  REQUIRE(flow.enclosing_header(merge) == flow.enclosing_header(header), "constructs_overlap");
  if (!header.is_loop_header()) return {};
  const Block target = header.continue_target();
  REQUIRE(loop_continuing_at(target) == header, "continue_target_is_shared");
  REQUIRE(target == header || flow.enclosing_header(target) == header, "constructs_overlap");
  std::vector<Block> back_edges = predecessors(header);
  std::erase_if(back_edges, [&](Block from) { return !flow.structurally_dominates(header, from); });
  REQUIRE(back_edges.size() == 1, "loop_needs_one_back_edge");
  const Block last = back_edges[0];
  REQUIRE(target == header
              ? last == header
              : flow.structurally_dominates(target, last) && flow.enclosing_header(last) == header && !last.merge(),
          "back_edge_outside_continue_construct");
  return {};
}

// Whether the edge enters a case of the header's switch from the case that is listed just before it.
bool falls_through_in_order(const ControlFlow& flow, Block header, Block from, Block to) {
  const std::vector<Block> targets = header.successors();
  const auto own =
      std::ranges::find_if(targets, [&](Block target) { return flow.structurally_dominates(target, from); });
  if (own == targets.end() || own == targets.begin() || to == targets[0]) return false;
  const auto next = std::find_if(own, targets.end(), [&](Block target) { return target != *own; });
  return next != targets.end() && *next == to && std::find(next, targets.end(), *own) == targets.end();
}

// A break, a continue, a back edge, or the end of the innermost construct.
bool is_structured_exit(const ControlFlow& flow, Block from, Block to) {
  const Block loop = from.is_loop_header() ? from : flow.enclosing_loop(from);
  if (loop && (to == loop || to == loop.merge_block() || to == loop.continue_target())) {
    if (!flow.in_innermost_continue_construct(from) || (from == loop && to != loop)) return to != loop;
    return from == flow.back_edge_block(loop) && (to == loop || to == loop.merge_block());
  }
  if (from.is_loop_header()) return false;
  return to == flow.enclosing_switch(from).merge_block() ||
         to == (from.merge() ? from : flow.enclosing_header(from)).merge_block();
}

Refusal check_edges(const ControlFlow& flow, Block block, const std::vector<size_t>& rank) {
  const Block header = block.merge() ? block : flow.enclosing_header(block);
  const bool is_switch = block.terminator().is(spv::OpSwitch);
  REQUIRE(is_branch(block.terminator()) || !flow.in_continue_construct(block), "exit_in_continue_construct");
  REQUIRE(!is_switch || block.merge(), "selection_lacks_merge");
  Block inner;
  for (const Block to : block.successors()) {
    if (is_switch ? to == block.merge_block() : is_structured_exit(flow, block, to)) continue;
    REQUIRE(rank[to.index()] > rank[block.index()], "cycle_is_not_a_loop");
    REQUIRE(flow.enclosing_header(to) == header && !header_merging_at(to) &&
                (!loop_continuing_at(to) || to.continue_target() == to) &&
                (block == header ||
                 flow.in_innermost_continue_construct(block) == flow.in_innermost_continue_construct(to) ||
                 to.continue_target() == to),
            "branch_leaves_construct");
    REQUIRE(!inner || inner == to || block.merge().is(spv::OpSelectionMerge), "selection_lacks_merge");
    inner = to;
    if (block == header || !header.terminator().is(spv::OpSwitch)) continue;
    const bool stays_in_case = std::ranges::any_of(header.successors(), [&](Block target) {
      return flow.structurally_dominates(target, block) && flow.structurally_dominates(target, to);
    });
    REQUIRE(stays_in_case || falls_through_in_order(flow, header, block, to), "branch_leaves_construct");
  }
  return {};
}

}  // namespace

Refusal check_block_layout(Function function) {
  for (const Block block : function.blocks()) {
    for (const Inst inst : block.insts()) REQUIRE_OK(check_place(inst));
  }
  for (const Block block : function.blocks()) REQUIRE_OK(check_phis(block));
  return {};
}

Refusal check_dominance(Function function, const ControlFlow& flow) {
  for (const Block block : function.blocks()) {
    const Block dominator = flow.immediate_dominator(block);
    REQUIRE(!dominator || dominator.precedes(block), "block_precedes_its_dominator");
    for (const Inst inst : block.insts()) {
      for (uint32_t word = 0; word < inst.size(); ++word) {
        REQUIRE(!inst.is_id(word) || definition_reaches(flow, inst, word), "not_available");
      }
    }
  }
  return {};
}

Refusal check_structure(Function function, const ControlFlow& flow) {
  const std::vector<Block> order = flow.structural_order();
  REQUIRE(order.size() == function.block_count(), "block_is_unreachable");
  std::vector<size_t> rank(function.module().block_rows());
  for (size_t i = 0; i < order.size(); ++i) rank[order[i].index()] = i;
  for (const Block block : order) {
    if (block.merge()) REQUIRE_OK(check_header(flow, block));
  }
  for (const Block block : order) REQUIRE_OK(check_edges(flow, block, rank));
  return {};
}

}  // namespace morph
