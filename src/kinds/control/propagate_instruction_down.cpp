#include <algorithm>

#include "analysis/edges.h"
#include "edit/flow/guards.h"
#include "edit/flow/incoming.h"
#include "edit/values/propagation.h"
#include "edit/values/renaming.h"
#include "ir/annotations.h"
#include "kinds/proposer.h"

namespace morph::kinds::propagate_instruction_down {
namespace {

using Step = pb::TransformationPropagateInstructionDown;

struct Plan {
  Inst inst;
  // The successors that get a copy, last first: the order in which they draw overflow ids.
  std::vector<Block> targets;
  // The merge block of the construct that the block heads or is in, if a phi there can join the copies.
  Block join;
  // Each use, with the target or the join whose value it will read.
  std::vector<std::pair<Use, Block>> readers;
};

Ids fresh_ids(const Step& step) {
  Ids ids = mapped_ids(step.successor_id_to_fresh_id());
  if (step.phi_fresh_id() != 0) ids.push_back(step.phi_fresh_id());
  return ids;
}

bool is_used_in(Block block, Inst def) {
  return std::ranges::any_of(def.module().uses(def.id()), [&](Use use) { return use.inst().block() == block; });
}

bool is_used_by_phi_in(Block block, Inst def) {
  return std::ranges::any_of(def.module().uses(def.id()),
                             [&](Use use) { return use.inst().block() == block && use.inst().is(spv::OpPhi); });
}

// The last that its own block does not use.
Inst instruction_to_move(Block block) {
  Inst inst = block.terminator();
  while (inst && (!is_propagatable(inst) || is_used_in(block, inst))) inst = inst.previous();
  return inst;
}

// Those in which its operands are available. None if a phi of any successor reads it.
std::vector<Block> targets_for(const State& state, Inst inst) {
  std::vector<Block> targets;
  for (const Block successor : inst.block().successors()) {
    if (is_used_by_phi_in(successor, inst)) return {};
    bool fits = std::ranges::count(targets, successor) == 0;
    for (uint32_t word = 0; fits && word < inst.size(); ++word) {
      fits = !inst.is_id(word) || state.analyses.available_before(inst.def(word), successor.first_non_phi());
    }
    if (fits) targets.insert(targets.begin(), successor);
  }
  return targets;
}

Block target_dominating(const ControlFlow& flow, const Plan& plan, Block block) {
  const auto found = std::ranges::find_if(plan.targets, [&](Block target) { return flow.dominates(target, block); });
  return found == plan.targets.end() ? Block() : *found;
}

Block join_for(const State& state, const Plan& plan) {
  const Block block = plan.inst.block();
  const ControlFlow& flow = state.analyses.flow(block);
  const Block merge = (block.merge() ? block : flow.enclosing_header(block)).merge_block();
  if (!flow.strictly_dominates(block, merge) || std::ranges::count(plan.targets, merge) != 0) return {};
  const bool covered =
      std::ranges::all_of(predecessors(merge), [&](Block from) { return !!target_dominating(flow, plan, from); });
  return covered && phi_can_stand_for(state, plan.inst) ? merge : Block();
}

Refusal check_copies(const State& state, const Plan& plan) {
  const Inst inst = plan.inst;
  REQUIRE(!inst.type().is(spv::OpTypeSampledImage), "sampled_image_leaves_its_block");
  REQUIRE(has_only_known_uses(inst), "instruction_not_understood");
  for (const Block target : plan.targets) {
    REQUIRE_SAFE(may_run_speculatively(state, inst) || state.facts.is_dead(target) ||
                     state.analyses.flow(target).strictly_dominates(inst.block(), target),
                 "guard_would_be_lost");
  }
  // The copies are recorded as synonyms, which they would stop being if one's operand were replaced.
  if (plan.targets.size() == 1 || state.facts.is_irrelevant(inst)) return {};
  REQUIRE_SAFE(!inst.is(spv::OpUndef), "irrelevant_value_read_twice");
  for (uint32_t word = 0; word < inst.size(); ++word) {
    REQUIRE_SAFE(!inst.is_id(word) || state.facts.can_have_synonyms(inst.def(word)), "irrelevant_value_read_twice");
  }
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  const Block block = state.module.block(step.block_id());
  REQUIRE(block, "no_such_block");
  const ControlFlow& flow = state.analyses.flow(block);
  REQUIRE(flow.reachable(block), "block_is_unreachable");
  Plan plan;
  plan.inst = instruction_to_move(block);
  REQUIRE(plan.inst, "nothing_to_move");
  plan.targets = targets_for(state, plan.inst);
  REQUIRE(!plan.targets.empty(), "no_successor_can_take_it");
  if (step.phi_fresh_id() != 0) plan.join = join_for(state, plan);

  const IdMap copies(step.successor_id_to_fresh_id());
  for (const Block target : plan.targets) {
    REQUIRE(copies.contains(target.id()) || has_overflow_ids(state), "fresh_id_missing");
  }

  for (const Use use : state.module.uses(plan.inst.id())) {
    if (is_annotation(use)) continue;
    const Block where = block_of_use(use);
    const Block target = target_dominating(flow, plan, where);
    REQUIRE(target || flow.dominates(plan.join, where), "use_not_covered_by_a_copy");
    plan.readers.emplace_back(use, target ? target : plan.join);
  }
  REQUIRE_OK(check_copies(state, plan));
  return plan;
}

void record_facts(State& state, Inst original, const Ids& ids) {
  Facts& facts = state.facts;
  Id first = 0;
  for (const Id id : ids) {
    if (facts.irrelevant_pointees.contains(original.id())) facts.irrelevant_pointees.insert(id);
    if (facts.is_irrelevant(original)) facts.irrelevant_ids.insert(id);
    if (!facts.can_have_synonyms(state.module.def(id))) continue;
    if (first != 0) facts.add_synonym(state.module, id, first);
    if (first == 0) first = id;
  }
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Inst inst = plan.inst;
  IdMap copies(step.successor_id_to_fresh_id());
  Ids ids;
  for (const Block target : plan.targets) {
    ids.push_back(copies.take(state, target.id()));
    add_copy(module, Position::before(target.first_non_phi()), inst, ids.back(), inst.operands());
  }
  if (plan.join) {
    Words incoming;
    for (const Block from : distinct_predecessors(plan.join)) {
      const Block target = target_dominating(state.analyses.flow(from), plan, from);
      incoming.insert(incoming.end(), {copies.find(target.id()), from.id()});
    }
    ids.push_back(step.phi_fresh_id());
    module.add(Position::start_of(plan.join), spv::OpPhi, inst.type_id(), ids.back(), incoming);
    decorate_as_stand_in(module, inst.id(), ids.back());
  }
  for (const auto& [use, source] : plan.readers) {
    module.set_operand(use.inst(), use.word(), source == plan.join ? step.phi_fresh_id() : copies.find(source.id()));
  }
  record_facts(state, inst, ids);
  module.erase(inst);
}

void propose(Proposer& p) {
  const Block block =
      p.any_inst([](Inst inst) {
         return is_propagatable(inst) && is_branch(inst.block().terminator()) && !is_used_in(inst.block(), inst);
       }).block();
  if (!block) return;
  const std::vector<Block> targets = targets_for(p.state, instruction_to_move(block));
  if (!p.has_room(targets.size())) return;
  Step step;
  step.set_block_id(block.id());
  for (const Block target : targets) {
    add_pair(step.mutable_successor_id_to_fresh_id(), target.id(), p.fresh());
  }
  step.set_phi_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Computes an instruction in the successors of its block instead, with a phi where they meet again.",
    .why_safe = "It has no effects, and every use reads a copy with the same operands.",
    .sentence = "Moves the last free instruction of {%block_id} down into its successors.",
    .propose = propose,
    .weight = 14,
    .follow_ups = "propagate_instruction_down replace_id_with_synonym",
});

}  // namespace morph::kinds::propagate_instruction_down
