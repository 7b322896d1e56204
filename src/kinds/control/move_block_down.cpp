#include "kinds/proposer.h"

namespace morph::kinds::move_block_down {
namespace {

using Step = pb::TransformationMoveBlockDown;

bool uses_result_of(Block user, Block block) {
  for (const Inst inst : user.insts()) {
    for (uint32_t word = 0; word < inst.size() && !inst.is(spv::OpPhi); ++word) {
      const Inst def = inst.role(word) == Role::Literal ? Inst() : inst.def(word);
      if (def.block() == block && !def.is(spv::OpLabel)) return true;
    }
  }
  return false;
}

Refusal check_place(const State& state, Block block) {
  REQUIRE(!block.is_entry(), "block_is_entry");
  REQUIRE(block.next(), "block_is_last");
  const ControlFlow& flow = state.analyses.flow(block);
  REQUIRE(flow.reachable(block), "block_is_unreachable");
  REQUIRE(!flow.dominates(block, block.next()), "block_precedes_its_dominator");
  // An unreachable block has no dominators, but its operands still have to be defined above it.
  REQUIRE(flow.reachable(block.next()) || !uses_result_of(block.next(), block), "use_would_precede_definition");
  return {};
}

Checked<Block> check(const State& state, const Step& step) {
  const Block block = state.module.block(step.block_id());
  REQUIRE(block, "no_such_block");
  REQUIRE_OK(check_place(state, block));
  return block;
}

void apply(State& state, const Step& /*step*/, const Block& block) {
  state.module.move_block(block, block.function(), block.next());
}

void propose(Proposer& p) {
  const Inst label = p.any_inst({spv::OpLabel}, [&](Inst inst) { return !check_place(p.state, inst.block()); });
  if (!label) return;
  // One swap seldom gives an order that a compiler has not seen.
  for (uint32_t moves = p.random.between(1, 4); moves > 0; --moves) {
    Step step;
    step.set_block_id(label.id());
    if (!p.submit(step)) return;
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Swaps a block with the next one in the layout.",
    .why_safe = "Branches, not the layout, decide what runs.",
    .sentence = "Moves the block {%block_id} down by one.",
    .propose = propose,
    .weight = 7,
});

}  // namespace morph::kinds::move_block_down
