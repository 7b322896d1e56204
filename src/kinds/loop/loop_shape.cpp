#include "kinds/loop/loop_shape.h"

#include <algorithm>
#include <unordered_set>

#include "edit/declarations/word_constants.h"
#include "ir/builder.h"
#include "ir/opcodes.h"

namespace morph::kinds {
namespace {

// All that the header leads to short of its merge block, along merge and continue declarations too.
std::vector<Block> blocks_under(Block header) {
  std::vector<Block> blocks = {header};
  std::unordered_set<uint32_t> seen = {header.index(), header.merge_block().index()};
  for (size_t next = 0; next < blocks.size(); ++next) {
    std::vector<Block> targets = blocks[next].successors();
    targets.insert(targets.end(), {blocks[next].merge_block(), blocks[next].continue_target()});
    for (const Block target : targets) {
      if (target && seen.insert(target.index()).second) blocks.push_back(target);
    }
  }
  std::ranges::sort(blocks, &Block::precedes);
  return blocks;
}

// One entry for each edge from the loop's body to its continue target.
std::vector<Block> continuing_blocks(const ControlFlow& flow, const LoopShape& loop) {
  if (loop.continue_target == loop.header) return {};
  std::vector<Block> blocks = predecessors(loop.continue_target);
  std::erase_if(blocks, [&](Block from) { return flow.dominates(loop.continue_target, from); });
  return blocks;
}

}  // namespace

bool LoopShape::contains(Block block) const {
  return block.function() == header.function() && std::ranges::binary_search(blocks, block, &Block::precedes);
}

Checked<LoopShape> find_loop_shape(const State& state, Id header_id) {
  const Block header = state.module.block(header_id);
  REQUIRE(header.is_loop_header(), "not_a_loop_header");
  REQUIRE(state.module.has_capability(spv::CapabilityShader), "loop_is_not_structured");
  const ControlFlow& flow = state.analyses.flow(header);
  LoopShape loop{header, header.merge_block(), header.continue_target(), flow.back_edge_block(header), {}};
  REQUIRE(flow.reachable(loop.back_edge), "block_is_unreachable");
  loop.blocks = blocks_under(header);
  const auto is_inside = [&](Block block) { return loop.contains(block); };
  for (const Block block : loop.blocks) {
    REQUIRE(flow.in_construct(header, block), "loop_is_not_structured");
    REQUIRE(flow.reachable(block) || block.first().is(spv::OpUnreachable), "block_is_unreachable");
    REQUIRE(block == header || std::ranges::all_of(predecessors(block), is_inside), "block_is_unreachable");
  }
  REQUIRE(loop.back_edge == header ||
              (loop.continue_target != header && !header_merging_at(loop.continue_target) && !loop.back_edge.merge()),
          "block_would_have_two_roles");
  return loop;
}

bool continues_need_switch(const State& state, const LoopShape& loop) {
  const ControlFlow& flow = state.analyses.flow(loop.header);
  const std::vector<Block> blocks = continuing_blocks(flow, loop);
  if (blocks.size() != 1) return !blocks.empty();
  const Block last = blocks.front();
  const bool is_nested = last != loop.header && (last.merge() || flow.enclosing_header(last) != loop.header);
  return is_nested || std::ranges::any_of(last.successors(), [&](Block target) {
           return target != loop.continue_target && target != loop.merge;
         });
}

Checked<Id> check_continue_switch(const State& state, const LoopShape& loop) {
  if (!continues_need_switch(state, loop)) return Id{0};
  const ControlFlow& flow = state.analyses.flow(loop.header);
  for (const Block from : continuing_blocks(flow, loop)) {
    REQUIRE(from == loop.header || (!from.terminator().is(spv::OpSwitch) && !flow.enclosing_switch(from)),
            "continue_leaves_a_switch");
  }
  const Id selector = find_word_constant(state, 0);
  REQUIRE(selector != 0, "missing_constant");
  return selector;
}

void end_with_switch(Module& module, Block block, Id selector, Id target, Id merge) {
  Builder builder(module, block);
  builder.selection_merge(merge);
  builder.statement(spv::OpSwitch, {selector, target});
}

void prepare_continue_switch(Proposer& p, const LoopShape& loop) {
  if (continues_need_switch(p.state, loop) && find_word_constant(p.state, 0) == 0) p.need_int(0, true);
}

Refusal check_fits_continue_construct(const State& state, const std::vector<Block>& blocks) {
  for (const Block block : blocks) {
    REQUIRE(is_branch(block.terminator()), "exit_in_continue_construct");
    for (const Inst inst : block.insts()) {
      REQUIRE((state.analyses.effects(inst) & effect::kEndsInvocation) == 0, "exit_in_continue_construct");
    }
  }
  return {};
}

Block add_block_like(State& state, Block model, Block previous, Id label) {
  if (state.facts.is_dead(model)) state.facts.dead_blocks.insert(label);
  return state.module.add_block_after(previous, label);
}

}  // namespace morph::kinds
