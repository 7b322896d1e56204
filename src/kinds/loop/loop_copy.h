#pragma once

#include <optional>

#include "edit/id_supply.h"
#include "edit/values/renaming.h"
#include "kinds/flow_parts/stretch.h"
#include "kinds/loop/loop_shape.h"

// Running a copy of a loop's blocks ahead of them. The copy comes first and can leave the loop by itself, so no
// original result is available afterwards, where its synonyms might no longer hold.
namespace morph::kinds {

// Where the exits of the copy meet those of the original.
enum class ExitsMeet : uint8_t { AtMergeBlock, AfterMergeBlock };

struct LoopCopy {
  LoopShape loop;
  // The block from which the loop is entered.
  Block entering;
  // In layout order.
  std::vector<Block> copied;
  // Those of them that branch to the merge block.
  std::vector<Block> exits;
  // The results that need a phi where the exits meet.
  std::vector<Inst> leaving;
  // Of the switch around the copied body, or 0 if there is none.
  Id selector = 0;
};

Checked<LoopCopy> plan_loop_copy(const State& state, const LoopShape& loop, const std::vector<Block>& copied,
                                 ExitsMeet meet);
// For a copy of every block.
Checked<LoopCopy> plan_iteration_copy(const State& state, Id header, ExitsMeet meet);

// Labels too.
Ids ids_defined_in(const std::vector<Block>& blocks);

// The copies go right before the header, and are dead or irrelevant where their originals are. The header's merge
// instruction is left out.
Renaming copy_loop_blocks(State& state, const LoopCopy& plan, const RepeatedPairs& copy_ids);
// Sends the copy's exits to `join`, and gives it the phis that the code after the loop now reads.
void join_exits(State& state, const LoopCopy& plan, const Renaming& copies, const RepeatedPairs& phi_ids, Block join);
// For a copy of every block: `top` comes before it and leads into it, and its back edge leads on to the header.
// Gives the block that branches to the header's copy. Its phis are the caller's business.
Block chain_iteration(State& state, const LoopCopy& plan, const Renaming& copies, Block top, IdSupply& ids);

// A phi at the start of `block` that takes over some uses of `value`, with its decorations and its irrelevance.
void add_stand_in_phi(State& state, Block block, Inst value, Id id, const Words& operands);

// The loop control without what it promises about iterations.
Word unrolling_hints(Block header);

// A small loop with one way in, for whose copy there is room. It may submit steps that prepare.
std::optional<LoopShape> any_copyable_loop(Proposer& p);

// What follows is for the steps with the fields header_id, copy_ids, phi_ids and fresh_ids.
template <typename Step>
Ids loop_copy_ids(const Step& step) {
  Ids ids = to_words(step.fresh_ids());
  for (const RepeatedPairs* pairs : {&step.copy_ids(), &step.phi_ids()}) {
    for (const Id id : mapped_ids(*pairs)) ids.push_back(id);
  }
  return ids;
}

template <typename Step>
Refusal check_loop_copy_ids(const State& state, const Step& step, const LoopCopy& plan, size_t other_ids) {
  Ids named;
  REQUIRE(IdMap(step.copy_ids()).collect(state, ids_defined_in(plan.copied), named) &&
              IdMap(step.phi_ids()).collect(state, ids_of(plan.leaving), named) &&
              IdSupply(step.fresh_ids()).covers(state, other_ids),
          "fresh_id_missing");
  return {};
}

template <typename Step>
void submit_loop_copy(Proposer& p, const LoopCopy& plan, size_t other_ids) {
  Step step;
  step.set_header_id(plan.loop.header.id());
  assign(step.mutable_fresh_ids(), p.fresh(other_ids));
  map_to_fresh_ids(p, ids_defined_in(plan.copied), step.mutable_copy_ids());
  map_to_fresh_ids(p, ids_of(plan.leaving), step.mutable_phi_ids());
  p.submit(step);
}

template <typename Step>
void propose_iteration_copy(Proposer& p, ExitsMeet meet, size_t other_ids) {
  const std::optional<LoopShape> loop = any_copyable_loop(p);
  if (!loop) return;
  prepare_continue_switch(p, *loop);
  const Checked<LoopCopy> found = plan_iteration_copy(p.state, loop->header.id(), meet);
  if (!found.refusal) submit_loop_copy<Step>(p, found.plan, other_ids);
}

}  // namespace morph::kinds
