#include "kinds/proposer.h"

namespace morph::kinds::set_function_control {
namespace {

using Step = pb::TransformationSetFunctionControl;

constexpr Word kInlining = Word{spv::FunctionControlInlineMask} | spv::FunctionControlDontInlineMask;

Checked<> check(const State& state, const Step& step) {
  const Inst function = state.module.function(step.function_id()).inst();
  REQUIRE(function, "no_such_function");
  REQUIRE((step.function_control() & kInlining) != kInlining, "hints_contradict");
  REQUIRE((step.function_control() & ~kInlining & ~function[0]) == 0, "hint_is_a_new_promise");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.set_operand(state.module.def(step.function_id()), 0, step.function_control());
}

void propose(Proposer& p) {
  const Inst function = p.any_function().inst();
  const Word kept = function[0] & ~kInlining & p.random.word();
  Step step;
  step.set_function_id(function.id());
  // No hint, Inline or DontInline.
  step.set_function_control(kept | p.random.below(kInlining));
  if (step.function_control() != function[0]) p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Changes a function's inlining hint.",
    .why_safe = "It is only a hint, and Pure and Const can be dropped but never added.",
    .sentence = "Sets the control mask of function {%function_id} to {function_control}.",
    .propose = propose,
    .weight = 4,
});

}  // namespace morph::kinds::set_function_control
