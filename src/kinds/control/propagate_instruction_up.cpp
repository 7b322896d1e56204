#include "analysis/edges.h"
#include "edit/flow/guards.h"
#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "edit/values/propagation.h"
#include "edit/values/renaming.h"
#include "kinds/proposer.h"

namespace morph::kinds::propagate_instruction_up {
namespace {

using Step = pb::TransformationPropagateInstructionUp;

Ids fresh_ids(const Step& step) { return mapped_ids(step.predecessor_id_to_fresh_id()); }

bool is_defined_beside(Inst inst, uint32_t word) { return inst.is_id(word) && inst.def(word).block() == inst.block(); }

// The first that needs nothing from its block but phis.
Inst instruction_to_move(const State& state, Block block) {
  for (const Inst inst : block.insts()) {
    bool is_free = !inst.is(spv::OpPhi);
    for (uint32_t word = 0; is_free && word < inst.size(); ++word) {
      is_free = !is_defined_beside(inst, word) || inst.def(word).is(spv::OpPhi);
    }
    if (is_free && is_propagatable(inst) && phi_can_stand_for(state, inst)) return inst;
  }
  return {};
}

Words operands_in(Block predecessor, Inst inst) {
  Words operands = inst.operands();
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (is_defined_beside(inst, word)) operands[word] = incoming_value(inst.def(word), predecessor.id());
  }
  return operands;
}

// Whether the instruction runs whenever the end of the predecessor does.
bool always_follows(const State& state, Block predecessor, Inst inst) {
  if (!predecessor.terminator().is(spv::OpBranch)) return false;
  for (Inst earlier = inst.previous(); earlier; earlier = earlier.previous()) {
    if ((state.analyses.effects(earlier) & effect::kEndsInvocation) != 0) return false;
  }
  return true;
}

Refusal check_copy(const State& state, Block predecessor, Inst inst) {
  const Words operands = operands_in(predecessor, inst);
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (!inst.is_id(word)) continue;
    REQUIRE(is_laid_out_by_end_of(state.module.def(operands[word]), predecessor), "use_would_precede_definition");
    if (is_defined_beside(inst, word)) REQUIRE_OK(check_reading_past(state, inst.def(word), predecessor));
  }
  REQUIRE_SAFE(may_run_speculatively(state, inst) || state.facts.is_dead(predecessor) ||
                   always_follows(state, predecessor, inst),
               "guard_would_be_lost");
  return {};
}

Checked<Inst> check(const State& state, const Step& step) {
  const Block block = state.module.block(step.block_id());
  REQUIRE(block, "no_such_block");
  const std::vector<Block> from = distinct_predecessors(block);
  REQUIRE(!from.empty(), "block_has_no_predecessor");
  const Inst inst = instruction_to_move(state, block);
  REQUIRE(inst, "nothing_to_move");
  const IdMap copies(step.predecessor_id_to_fresh_id());
  for (const Block predecessor : from) {
    REQUIRE(copies.contains(predecessor.id()), "fresh_id_missing");
    REQUIRE_OK(check_copy(state, predecessor, inst));
  }
  return inst;
}

void apply(State& state, const Step& step, const Inst& inst) {
  Module& module = state.module;
  const IdMap copies(step.predecessor_id_to_fresh_id());
  const Block block = inst.block();
  const Id result = inst.id();
  const std::vector<Block> from = distinct_predecessors(block);
  Words incoming;
  for (const Block predecessor : from) {
    const Id copy = copies.find(predecessor.id());
    const Position end = Position::before_exit(predecessor);
    const Words operands = operands_in(predecessor, inst);
    incoming.insert(incoming.end(), {copy, predecessor.id()});
    if (predecessor != from.back()) {
      add_copy(module, end, inst, copy, operands);
      continue;
    }
    // The instruction itself serves as the last copy, and leaves its id to the phi.
    move_to_new_result(module, inst, copy);
    module.move(inst, end);
    module.rewrite(inst, inst.opcode(), operands);
  }
  module.add(Position::start_of(block), spv::OpPhi, inst.type_id(), result, incoming);
}

void propose(Proposer& p) {
  const Block block = p.any_inst([](Inst inst) { return is_propagatable(inst) && !inst.block().is_entry(); }).block();
  const std::vector<Block> from = distinct_predecessors(block);
  if (from.empty() || !p.has_room(from.size())) return;
  Step step;
  step.set_block_id(block.id());
  for (const Block predecessor : from) {
    add_pair(step.mutable_predecessor_id_to_fresh_id(), predecessor.id(), p.fresh());
  }
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Computes an instruction in each predecessor of its block, and joins the copies with a phi.",
    .why_safe = "It has no effects, and each copy sees the operands that it would have seen.",
    .sentence = "Moves the first free instruction of {%block_id} up into its predecessors.",
    .propose = propose,
    .weight = 14,
    .follow_ups = "propagate_instruction_up permute_phi_operands replace_opphi_id_from_dead_predecessor",
});

}  // namespace morph::kinds::propagate_instruction_up
