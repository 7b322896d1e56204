#include <map>

#include "kinds/hint/loop_controls.h"
#include "kinds/proposer.h"

namespace morph::kinds::set_loop_bounds {
namespace {

using Step = pb::TransformationSetLoopBounds;
using namespace loop_controls;

// The parameters, by bit.
using Numbers = std::map<Word, Word>;

constexpr Word kDependencies = Word{spv::LoopControlDependencyInfiniteMask} | spv::LoopControlDependencyLengthMask;

Word available_promises(const Module& module) {
  if (module.version() >= spirv_version(1, 4)) return kPromises;
  return module.version() >= spirv_version(1, 1) ? kDependencies : 0;
}

// What holds for every loop that ends in any time that somebody would wait.
Word trivial_number(Word bit) {
  if (bit == spv::LoopControlMinIterationsMask) return 0;
  return bit == spv::LoopControlMaxIterationsMask ? UINT32_MAX : 1;
}

bool can_all_hold(Word mask, const Numbers& numbers) {
  const auto number = [&](Word bit) { return numbers.contains(bit) ? numbers.at(bit) : trivial_number(bit); };
  return (mask & kDependencies) != kDependencies && number(spv::LoopControlDependencyLengthMask) != 0 &&
         number(spv::LoopControlIterationMultipleMask) != 0 &&
         number(spv::LoopControlMinIterationsMask) <= number(spv::LoopControlMaxIterationsMask);
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst merge = state.module.block(step.block_id()).merge();
  const Word mask = step.loop_control();
  REQUIRE(merge.is(spv::OpLoopMerge), "not_a_loop_header");
  REQUIRE((mask & ~kPromises) == 0 && (merge[2] & ~kCoreBits) == 0, "unknown_hint");
  REQUIRE((mask & ~available_promises(state.module)) == 0, "needs_newer_spirv");
  REQUIRE(count_promised_numbers(mask) == static_cast<uint32_t>(step.parameters_size()), "wrong_count");
  Numbers numbers;
  bool is_trivial = (mask & kDependencies) == 0;
  for (const Word bit : kPromisedNumbers) {
    if ((mask & bit) == 0) continue;
    const Word number = step.parameters(static_cast<int>(numbers.size()));
    numbers[bit] = number;
    is_trivial = is_trivial && number == trivial_number(bit);
  }
  REQUIRE(can_all_hold(mask, numbers), "hints_contradict");
  REQUIRE_SAFE(is_trivial || state.facts.is_dead(merge.block()), "promise_may_be_false");
  return merge;
}

void apply(State& state, const Step& step, const Inst& merge) {
  Words operands = {merge[0], merge[1], (merge[2] & ~kPromises) | step.loop_control()};
  operands.insert(operands.end(), step.parameters().begin(), step.parameters().end());
  for (const Word count : merge.operands(3 + count_promised_numbers(merge[2]))) operands.push_back(count);
  state.module.rewrite(merge, spv::OpLoopMerge, operands);
}

void propose(Proposer& p) {
  if (available_promises(p.module) == 0) return;
  const Block header = p.any_inst({spv::OpLoopMerge}).block();
  const bool is_dead = p.facts.is_dead(header);
  Word mask = available_promises(p.module) & p.random.word();
  if (!is_dead) mask &= ~kDependencies;
  if ((mask & kDependencies) == kDependencies) mask &= ~Word{spv::LoopControlDependencyInfiniteMask};
  if (!header || mask == 0) return;
  Step step;
  step.set_block_id(header.id());
  step.set_loop_control(mask);
  // One number for all keeps them consistent.
  const Word number = p.random.pick({1U, 2U, 3U, 4U, 8U, 1000U, 0x7fffffffU, 0x80000000U, UINT32_MAX});
  for (const Word bit : kPromisedNumbers) {
    if ((mask & bit) != 0) step.add_parameters(is_dead ? number : trivial_number(bit));
  }
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Changes what a loop promises about the number of its iterations and their dependencies.",
    .why_safe = "The promises hold for any loop, or the loop never runs.",
    .sentence = "Sets the promises of the loop at {%block_id} to the mask {loop_control}, with ({parameters}).",
    .propose = propose,
    .weight = 3,
    .follow_ups = "set_loop_control",
});

}  // namespace morph::kinds::set_loop_bounds
