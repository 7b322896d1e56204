#include "kinds/hint/loop_controls.h"
#include "kinds/proposer.h"

namespace morph::kinds::set_loop_control {
namespace {

using Step = pb::TransformationSetLoopControl;
using namespace loop_controls;

bool has_counts(const Module& module) { return module.version() >= spirv_version(1, 4); }

Checked<Inst> check(const State& state, const Step& step) {
  const Inst merge = state.module.block(step.block_id()).merge();
  const Word mask = step.loop_control();
  REQUIRE(merge.is(spv::OpLoopMerge), "not_a_loop_header");
  REQUIRE(((mask | merge[2]) & ~kCoreBits) == 0, "unknown_hint");
  REQUIRE((mask & kPromises & ~merge[2]) == 0, "hint_is_a_new_promise");
  REQUIRE((mask & kCounts) == 0 || has_counts(state.module), "needs_newer_spirv");
  REQUIRE((mask & spv::LoopControlDontUnrollMask) == 0 || (mask & (spv::LoopControlUnrollMask | kCounts)) == 0,
          "hints_contradict");
  REQUIRE((step.peel_count() == 0 || (mask & spv::LoopControlPeelCountMask) != 0) &&
              (step.partial_count() == 0 || (mask & spv::LoopControlPartialCountMask) != 0),
          "hints_contradict");
  return merge;
}

void apply(State& state, const Step& step, const Inst& merge) {
  const Word mask = step.loop_control();
  Words operands = {merge[0], merge[1], mask};
  uint32_t parameter = 3;
  for (const Word bit : kPromisedNumbers) {
    if ((mask & bit) != 0) operands.push_back(merge[parameter]);
    if ((merge[2] & bit) != 0) ++parameter;
  }
  if ((mask & spv::LoopControlPeelCountMask) != 0) operands.push_back(step.peel_count());
  if ((mask & spv::LoopControlPartialCountMask) != 0) operands.push_back(step.partial_count());
  state.module.rewrite(merge, spv::OpLoopMerge, operands);
}

void propose(Proposer& p) {
  const Inst merge = p.any_inst({spv::OpLoopMerge});
  // No hint, Unroll or DontUnroll.
  Word mask = p.random.below(kUnrolling);
  if (mask != spv::LoopControlDontUnrollMask && has_counts(p.module)) mask |= kCounts & p.random.word();
  mask |= merge[2] & kPromises & p.random.word();
  Step step;
  step.set_block_id(merge.block().id());
  step.set_loop_control(mask);
  if ((mask & spv::LoopControlPeelCountMask) != 0) step.set_peel_count(p.random.between(1, 8));
  if ((mask & spv::LoopControlPartialCountMask) != 0) step.set_partial_count(p.random.between(1, 8));
  if (mask != merge[2]) p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Changes a loop's unrolling and peeling hints.",
    .why_safe = "They are only hints, and promises about iterations can be dropped but never added.",
    .sentence = "Sets the loop control mask of block {%block_id} to {loop_control}.",
    .propose = propose,
    .weight = 5,
});

}  // namespace morph::kinds::set_loop_control
