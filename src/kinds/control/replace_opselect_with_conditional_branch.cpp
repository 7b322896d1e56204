#include "analysis/edges.h"
#include "edit/flow/incoming.h"
#include "edit/values/definedness.h"
#include "kinds/flow_parts/stretch.h"

namespace morph::kinds::replace_opselect_with_conditional_branch {
namespace {

using Step = pb::TransformationReplaceOpSelectWithConditionalBranch;

// An arm whose id is 0 goes straight to the merge block.
Ids fresh_ids(const Step& step) {
  Ids ids = {step.true_block_id(), step.false_block_id()};
  std::erase(ids, 0);
  return ids;
}

Refusal check_select(const State& state, Inst select) {
  REQUIRE(select.is(spv::OpSelect) && select.block(), "wrong_opcode");
  REQUIRE(select.def(0).type().is_bool(), "condition_is_not_scalar");
  REQUIRE(phi_can_stand_for(state, select), "type_cannot_be_merged");
  // Selecting on an undefined value is harmless, and branching on one is not.
  REQUIRE_SAFE(state.facts.is_dead(select.block()) || is_surely_defined(state, select.def(0)),
               "value_may_be_undefined");
  return {};
}

// Gives the block that is to head the selection.
Checked<Block> check_place(Inst select) {
  const Block block = select.block();
  REQUIRE(block.first() == select, "not_first_in_block");
  REQUIRE(!is_merge_or_continue_target(block), "block_is_merge_or_continue_target");
  const std::vector<Block> from = predecessors(block);
  REQUIRE(from.size() == 1, "needs_one_predecessor");
  const Block header = from.front();
  REQUIRE(header.terminator().is(spv::OpBranch), "block_does_not_end_in_plain_branch");
  REQUIRE(!header.is_loop_header(), "block_is_loop_header");
  REQUIRE(header != block && is_laid_out_by_end_of(select.def(0), header), "use_would_precede_definition");
  return header;
}

Checked<Block> check(const State& state, const Step& step) {
  const Inst select = state.module.def(step.select_id());
  REQUIRE_OK(check_select(state, select));
  REQUIRE(!fresh_ids(step).empty(), "fresh_id_missing");
  return check_place(select);
}

void apply(State& state, const Step& step, const Block& header) {
  Module& module = state.module;
  const Inst select = module.def(step.select_id());
  const Block merge = select.block();
  for (const Id arm : fresh_ids(step))
    Builder(module, module.add_block_after(merge.previous(), arm)).branch(merge.id());
  const auto arm_or = [](Id arm, Block otherwise) { return arm != 0 ? arm : otherwise.id(); };
  Builder(module, header.terminator()).selection_merge(merge.id());
  module.rewrite(header.terminator(), spv::OpBranchConditional,
                 {select[0], arm_or(step.true_block_id(), merge), arm_or(step.false_block_id(), merge)});
  module.rewrite(select, spv::OpPhi,
                 {select[1], arm_or(step.true_block_id(), header), select[2], arm_or(step.false_block_id(), header)});
}

void propose(Proposer& p) {
  const Inst select = p.any_inst(
      {spv::OpSelect}, [&](Inst inst) { return !check_select(p.state, inst) && !inst.block().is_loop_header(); });
  if (!select || !p.has_room_for_blocks(select.function(), 3) || !p.has_steps_left(2)) return;
  if (check_place(select).refusal && !split_at(p, select)) return;
  const uint32_t arms = p.random.between(1, 3);
  Step step;
  step.set_select_id(select.id());
  if ((arms & 1) != 0) step.set_true_block_id(p.fresh());
  if ((arms & 2) != 0) step.set_false_block_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply, fresh_ids>({
    .summary = "Turns an OpSelect into a branch and a phi.",
    .why_safe = "The phi picks the same operand, and all invocations meet again where the select was.",
    .sentence = "Turns the select {%select_id} into a branch and a phi.",
    .propose = propose,
    .follow_ups = "propagate_instruction_up propagate_instruction_down flatten_conditional_branch add_dead_break",
});

}  // namespace morph::kinds::replace_opselect_with_conditional_branch
