#include "kinds/proposer.h"

namespace morph::kinds::set_selection_control {
namespace {

using Step = pb::TransformationSetSelectionControl;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst merge = state.module.block(step.block_id()).merge();
  REQUIRE(merge.is(spv::OpSelectionMerge), "not_a_selection_header");
  REQUIRE(step.selection_control() <= spv::SelectionControlDontFlattenMask, "hints_contradict");
  return merge;
}

void apply(State& state, const Step& step, const Inst& merge) {
  state.module.set_operand(merge, 1, step.selection_control());
}

void propose(Proposer& p) {
  const Inst merge = p.any_inst({spv::OpSelectionMerge});
  Step step;
  step.set_block_id(merge.block().id());
  // One of the two that it does not have.
  step.set_selection_control((merge[1] + p.random.between(1, 2)) % 3);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Changes a selection's flattening hint.",
    .why_safe = "It is only a hint.",
    .sentence = "Sets the selection control mask of block {%block_id} to {selection_control}.",
    .propose = propose,
    .weight = 5,
});

}  // namespace morph::kinds::set_selection_control
