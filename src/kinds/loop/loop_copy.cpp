#include "kinds/loop/loop_copy.h"

#include <algorithm>

#include "analysis/edges.h"
#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "ir/builder.h"

namespace morph::kinds {
namespace {

bool has_plain_way_in(const State& state, Block header) {
  return distinct_predecessors(header).size() == 2 && !header_merging_at(header) &&
         state.analyses.flow(header).enclosing_loop(header).continue_target() != header;
}

// Without its merge instruction the header may still break or continue, but it cannot choose between other blocks.
bool header_makes_no_choice(const LoopShape& loop) {
  const std::vector<Block> targets = loop.header.successors();
  return targets.size() == 1 || std::ranges::any_of(targets, [&](Block target) {
           return target == loop.merge || target == loop.continue_target;
         });
}

std::vector<Use> uses_after_loop(const LoopShape& loop, Inst def) {
  std::vector<Use> found;
  if (def.id() == 0) return found;
  for (const Use use : def.module().uses(def.id())) {
    if (use.inst().block() && !loop.contains(block_of_use(use))) found.push_back(use);
  }
  return found;
}

Refusal note_if_leaving(const State& state, LoopCopy& plan, Inst def) {
  const Block merge = plan.loop.merge;
  const std::vector<Use> uses = uses_after_loop(plan.loop, def);
  if (uses.empty()) return {};
  REQUIRE(phi_can_stand_for(state, def), "value_cannot_leave_region");
  // An unreachable block may use any result that is laid out before it.
  REQUIRE(state.analyses.flow(merge).dominates(def.block(), merge), "block_is_unreachable");
  for (const Use use : uses) {
    REQUIRE(use.inst().is_understood(), "instruction_not_understood");
    REQUIRE(!block_of_use(use).precedes(merge), "block_is_unreachable");
  }
  plan.leaving.push_back(def);
  return {};
}

// For an id that takes some of the values that another took, and some of its uses.
void inherit_irrelevance(Facts& facts, Id from, Id to) {
  for (IdSet* set : {&facts.irrelevant_ids, &facts.irrelevant_pointees}) {
    if (set->contains(from)) set->insert(to);
  }
}

// What a leaving value is on each of the copy's exits, as operands of a phi.
Words copied_arrivals(const LoopCopy& plan, const Renaming& copies, Inst value) {
  Words operands;
  for (const Block exit : plan.exits) {
    const Id arriving = value.block() == plan.loop.merge ? incoming_value(value, exit.id()) : value.id();
    operands.insert(operands.end(), {copies(arriving), copies(exit.id())});
  }
  return operands;
}

}  // namespace

Checked<LoopCopy> plan_loop_copy(const State& state, const LoopShape& loop, const std::vector<Block>& copied,
                                 ExitsMeet meet) {
  REQUIRE(has_plain_way_in(state, loop.header), "loop_needs_a_preheader");
  REQUIRE(header_makes_no_choice(loop), "loop_is_not_structured");
  const std::vector<Block> exits = distinct_predecessors(loop.merge);
  REQUIRE(!exits.empty(), "block_is_unreachable");
  REQUIRE(
      std::ranges::all_of(exits, [&](Block from) { return loop.contains(from); }) && !loop_continuing_at(loop.merge),
      "block_would_have_two_roles");
  const std::vector<Block> ways_in = distinct_predecessors(loop.header);
  LoopCopy plan{loop, ways_in[ways_in[0] == loop.back_edge ? 1 : 0], copied, {}, {}};
  for (const Block block : copied) {
    if (std::ranges::count(exits, block) != 0) plan.exits.push_back(block);
    for (const Inst inst : block.insts()) {
      REQUIRE(inst.is_understood(), "instruction_not_understood");
      REQUIRE_OK(note_if_leaving(state, plan, inst));
    }
  }
  if (meet == ExitsMeet::AtMergeBlock) return plan;
  for (const Inst phi : loop.merge.phis()) REQUIRE_OK(note_if_leaving(state, plan, phi));
  return plan;
}

Checked<LoopCopy> plan_iteration_copy(const State& state, Id header, ExitsMeet meet) {
  const Checked<LoopShape> loop = find_loop_shape(state, header);
  REQUIRE_OK(loop.refusal);
  const Checked<Id> selector = check_continue_switch(state, loop.plan);
  REQUIRE_OK(selector.refusal);
  Checked<LoopCopy> copy = plan_loop_copy(state, loop.plan, loop.plan.blocks, meet);
  copy.plan.selector = selector.plan;
  return copy;
}

Ids ids_defined_in(const std::vector<Block>& blocks) {
  Ids ids;
  for (const Block block : blocks) {
    for (const Id id : ids_of(Chain<Inst>(block.label()).to_vector())) ids.push_back(id);
  }
  return ids;
}

Renaming copy_loop_blocks(State& state, const LoopCopy& plan, const RepeatedPairs& copy_ids) {
  IdMap map(copy_ids);
  Renaming copies;
  for (const Id id : ids_defined_in(plan.copied)) {
    copies.add(id, map.take(state, id));
    inherit_irrelevance(state.facts, id, copies(id));
  }
  const Block header = plan.loop.header;
  for (const Block block : plan.copied) {
    const Block copy = add_block_like(state, block, header.previous(), copies(block.id()));
    for (const Inst inst : block.insts()) {
      if (inst != header.merge()) copies.copy(state.module, inst, Position::end_of(copy));
    }
  }
  return copies;
}

void join_exits(State& state, const LoopCopy& plan, const Renaming& copies, const RepeatedPairs& phi_ids, Block join) {
  Module& module = state.module;
  const Block merge = plan.loop.merge;
  const std::vector<Inst> old_phis = join.phis();
  IdMap map(phi_ids);
  for (const Inst value : plan.leaving) {
    const Id id = map.take(state, value.id());
    for (const Use use : uses_after_loop(plan.loop, value)) {
      if (join == merge || use.inst().block() != merge) module.set_operand(use.inst(), use.word(), id);
    }
  }
  for (const Inst value : plan.leaving) {
    Words operands = copied_arrivals(plan, copies, value);
    for (const Block from : join == merge ? plan.exits : std::vector<Block>{merge}) {
      operands.insert(operands.end(), {value.id(), from.id()});
    }
    add_stand_in_phi(state, join, value, map.find(value.id()), operands);
  }
  for (const Block exit : plan.exits) {
    const Block copy = module.block(copies(exit.id()));
    retarget(module, copy.terminator(), merge.id(), join.id());
    for (const Inst phi : old_phis) add_incoming(module, phi, copies(incoming_value(phi, exit.id())), copy.id());
  }
}

Block chain_iteration(State& state, const LoopCopy& plan, const Renaming& copies, Block top, IdSupply& ids) {
  Module& module = state.module;
  const LoopShape& loop = plan.loop;
  const Id first = copies(loop.header.id());
  const Block last = module.block(copies(loop.back_edge.id()));
  retarget(module, plan.entering.terminator(), loop.header.id(), top.id());
  retarget(module, last.terminator(), first, loop.header.id());
  for (const Inst phi : loop.header.phis()) {
    const Id next = incoming_value(phi, loop.back_edge.id());
    module.rewrite(phi, spv::OpPhi, {copies(next), last.id(), next, loop.back_edge.id()});
  }
  if (plan.selector == 0) {
    Builder(module, top).branch(first);
    return top;
  }
  const Block chooser = add_block_like(state, loop.header, top, ids.take(state));
  Builder(module, top).branch(chooser.id());
  end_with_switch(module, chooser, plan.selector, first, copies(loop.continue_target.id()));
  return chooser;
}

void add_stand_in_phi(State& state, Block block, Inst value, Id id, const Words& operands) {
  state.module.add(Position::start_of(block), spv::OpPhi, value.type_id(), id, operands);
  decorate_as_stand_in(state.module, value.id(), id);
  inherit_irrelevance(state.facts, value.id(), id);
}

Word unrolling_hints(Block header) {
  return header.merge()[2] & (Word{spv::LoopControlUnrollMask} | spv::LoopControlDontUnrollMask);
}

std::optional<LoopShape> any_copyable_loop(Proposer& p) {
  constexpr size_t kMostBlocks = 40;
  constexpr size_t kMostIds = 200;
  const Block header = p.any_inst({spv::OpLoopMerge}).block();
  if (!header || !p.has_room_for_blocks(header.function(), 8)) return std::nullopt;
  Checked<LoopShape> loop = find_loop_shape(p.state, header.id());
  const std::vector<Block>& blocks = loop.plan.blocks;
  if (loop.refusal || blocks.size() > kMostBlocks) return std::nullopt;
  const size_t ids = ids_defined_in(blocks).size();
  if (ids > kMostIds || !p.has_room(2 * ids) || !p.has_room_for_blocks(header.function(), blocks.size() + 5)) {
    return std::nullopt;
  }
  if (!has_plain_way_in(p.state, header)) {
    pb::TransformationAddLoopPreheader step;
    step.set_loop_header_block(header.id());
    step.set_fresh_id(p.fresh());
    assign(step.mutable_phi_id(), p.fresh(header.phis().size()));
    if (!p.submit(step)) return std::nullopt;
  }
  return std::move(loop.plan);
}

}  // namespace morph::kinds
