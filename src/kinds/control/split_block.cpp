#include "analysis/image_values.h"
#include "edit/flow/phis.h"
#include "kinds/proposer.h"

namespace morph::kinds::split_block {
namespace {

using Step = pb::TransformationSplitBlock;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst first = find_inst(state.module, step.instruction_to_split_before());
  REQUIRE(first, "no_such_instruction");
  const Block block = first.block();
  // The back edge would lead to the first half, and the merge instruction would be in the second.
  REQUIRE(!block.is_loop_header(), "block_is_loop_header");
  if (first.is(spv::OpPhi)) {
    REQUIRE(first.size() == 2, "phi_has_several_predecessors");
  } else {
    REQUIRE(can_insert_before(first), "cannot_insert_here");
  }
  for (Inst inst = first.previous(); inst; inst = inst.previous()) {
    if (!is_image_value(inst)) continue;
    for (const Use use : state.module.uses(inst.id())) {
      const bool stays = use.inst().block() != block || use.inst().precedes(first);
      REQUIRE(stays || !inst.type().is(spv::OpTypeSampledImage) || inst.is(spv::OpLoad),
              "sampled_image_leaves_its_block");
      // The validator lets the others pass, so spirv-fuzz's logs have such steps.
      REQUIRE_SAFE(stays, "image_leaves_its_block");
    }
  }
  if (block.is_entry()) {
    for (const Inst inst : Chain<Inst>(first))
      REQUIRE(!is_debug_function_definition(inst), "debug_definition_leaves_entry");
  }
  return first;
}

void apply(State& state, const Step& step, const Inst& first) {
  const Id head = first.block().id();
  const Block tail = split_before(state, first, step.fresh_id());
  for (const Inst phi : tail.phis()) state.module.set_operand(phi, 1, head);
}

void propose(Proposer& p) {
  const Inst first = p.any_inst([](Inst inst) { return can_insert_before(inst) && !inst.block().is_loop_header(); });
  if (!first || !p.has_room_for_blocks(first.function())) return;
  Step step;
  *step.mutable_instruction_to_split_before() = describe(first);
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Splits a block in two.",
    .why_safe = "The first half branches straight to the second.",
    .sentence = "Splits the block before {instruction_to_split_before}; the second half is {%fresh_id}.",
    .prepares = true,
    .propose = propose,
    .weight = 25,
    .follow_ups = "add_dead_block add_dead_break add_dead_continue outline_function wrap_region_in_selection",
});

}  // namespace morph::kinds::split_block
