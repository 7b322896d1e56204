#include "analysis/edges.h"
#include "edit/flow/early_terminators.h"
#include "edit/flow/incoming.h"
#include "edit/flow/phis.h"
#include "kinds/control/dead_edge.h"
#include "kinds/flow_parts/untaken_edge.h"

namespace morph::kinds::replace_branch_from_dead_block_with_exit {
namespace {

using Step = pb::TransformationReplaceBranchFromDeadBlockWithExit;

Refusal check_place(const State& state, Block block) {
  REQUIRE(state.facts.is_dead(block), "block_is_not_dead");
  REQUIRE(block.terminator().is(spv::OpBranch), "block_does_not_end_in_plain_branch");
  REQUIRE(!block.is_loop_header(), "block_is_loop_header");
  REQUIRE(predecessors(block.terminator().def(0).block()).size() > 1, "successor_has_no_other_predecessor");
  const ControlFlow& flow = state.analyses.flow(block);
  REQUIRE(!flow.in_continue_construct(block), "exit_in_continue_construct");
  const EdgeLoss loss = effect_of_losing_edge(flow, block);
  REQUIRE(loss != EdgeLoss::BlockPrecedesDominator, "block_precedes_its_dominator");
  REQUIRE(loss != EdgeLoss::StrandsContinue, "continue_would_leave_its_loop");
  // Such code is usually valid, but the validator may enter a loop there at any block and see a wrong back edge.
  REQUIRE_SAFE(!flow.structurally_dominates(block, block.successors().front()), "code_would_be_cut_off");
  return {};
}

Refusal check_exit(const State& state, const Step& step, Block block) {
  const Type result = block.function().return_type();
  switch (step.opcode()) {
    case spv::OpUnreachable:
      return {};
    case spv::OpKill:
      REQUIRE(may_kill(block.function()), "instruction_not_allowed_in_stage");
      return {};
    case spv::OpReturn:
      REQUIRE(result.is_void(), "wrong_type");
      return {};
    case spv::OpReturnValue:
      return check_incoming(state, result, step.return_value_id(), block);
    default:
      return {"wrong_opcode"};
  }
}

Checked<Block> check(const State& state, const Step& step) {
  const Block block = state.module.block(step.block_id());
  REQUIRE(block, "no_such_block");
  REQUIRE_OK(check_place(state, block));
  REQUIRE_OK(check_exit(state, step, block));
  return block;
}

void apply(State& state, const Step& step, const Block& block) {
  remove_incoming(state.module, block.terminator().def(0).block(), block.id());
  state.module.rewrite(block.terminator(), to_opcode(step.opcode()),
                       step.opcode() == spv::OpReturnValue ? Words{step.return_value_id()} : Words());
}

void propose(Proposer& p) {
  const Block block = p.any_dead_block();
  if (!block || check_place(p.state, block)) return;
  if (p.options.classic && phi_reads_unreachable_code(p.state, block.function())) return;
  const Type result = block.function().return_type();
  Step step;
  step.set_block_id(block.id());
  if (p.random.percent(35) && may_kill(block.function())) {
    step.set_opcode(spv::OpKill);
  } else if (p.random.percent(25)) {
    step.set_opcode(spv::OpUnreachable);
  } else if (result.is_void()) {
    step.set_opcode(spv::OpReturn);
  } else {
    step.set_opcode(spv::OpReturnValue);
    step.set_return_value_id(any_filler(p, block, result));
  }
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Ends a dead block with a return, a kill or OpUnreachable instead of its branch.",
    .why_safe = "The block never runs.",
    .sentence = "Ends the dead block {%block_id} with {op:opcode}.",
    .propose = propose,
    .weight = 14,
    .follow_ups = "merge_function_returns wrap_early_terminator_in_function inline_function merge_blocks",
});

}  // namespace morph::kinds::replace_branch_from_dead_block_with_exit
