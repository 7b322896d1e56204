#include "analysis/calls.h"
#include "analysis/operands.h"
#include "edit/flow/early_terminators.h"
#include "edit/flow/phis.h"
#include "edit/values/new_calls.h"
#include "kinds/proposer.h"

namespace morph::kinds::wrap_early_terminator_in_function {
namespace {

using Step = pb::TransformationWrapEarlyTerminatorInFunction;

struct Plan {
  Inst terminator;
  Function wrapper;
};

Function first_wrapper(const Module& module, spv::Op opcode) {
  for (const Function function : module.functions()) {
    if (function.entry().first().is(opcode) && function.return_type().is_void() && function.parameters().empty() &&
        !is_entry_point(function)) {
      return function;
    }
  }
  return {};
}

Checked<Plan> check(const State& state, const Step& step) {
  const Inst terminator = find_inst(state.module, step.early_terminator_instruction());
  REQUIRE(terminator, "no_such_instruction");
  REQUIRE(has_early_terminator(state.module, terminator.opcode()), "opcode_not_allowed");
  const Function wrapper = first_wrapper(state.module, terminator.opcode());
  REQUIRE(wrapper, "no_such_function");
  REQUIRE_OK(check_new_call(state, terminator.function(), wrapper));
  REQUIRE_SAFE(!state.facts.is_dead(wrapper.entry()) || state.facts.is_dead(terminator.block()), "callee_is_dead");
  const Type returned = terminator.function().return_type();
  if (!returned.is_void()) {
    const Inst value = state.module.def(step.returned_value_id());
    REQUIRE(may_gain_uses(value) && value.type() == returned && can_be_merged(state, returned), "wrong_type");
    REQUIRE(state.analyses.available_before(value, terminator), "not_available");
  }
  return Plan{terminator, wrapper};
}

void apply(State& state, const Step& step, const Plan& plan) {
  add_call(state, plan.terminator, step.fresh_id(), plan.wrapper, {});
  if (plan.terminator.function().return_type().is_void()) {
    state.module.rewrite(plan.terminator, spv::OpReturn, {});
  } else {
    state.module.rewrite(plan.terminator, spv::OpReturnValue, {step.returned_value_id()});
  }
}

void propose(Proposer& p) {
  const Inst terminator = p.any_inst({spv::OpKill, spv::OpTerminateInvocation, spv::OpUnreachable},
                                     [](Inst inst) { return inst != inst.function().entry().first(); });
  if (!terminator) return;
  Step step;
  if (const Type returned = terminator.function().return_type(); !returned.is_void()) {
    step.set_returned_value_id(p.need_zero(returned.id(), Relevance::Irrelevant));
    if (step.returned_value_id() == 0) return;
  }
  if (!first_wrapper(p.module, terminator.opcode())) {
    if (p.need_function_type(p.module.find(spv::OpTypeVoid, 0, {}), {}) == 0) return;
    pb::TransformationAddEarlyTerminatorWrapper wrapper;
    wrapper.set_function_fresh_id(p.fresh());
    wrapper.set_label_fresh_id(p.fresh());
    wrapper.set_opcode(terminator.opcode());
    p.submit(wrapper);
  }
  *step.mutable_early_terminator_instruction() = describe(terminator);
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Replaces OpKill, OpTerminateInvocation or OpUnreachable by a call to a function that holds it.",
    .why_safe = "The call never comes back, so the return after it never runs.",
    .sentence = "Replaces {early_terminator_instruction} by the call {%fresh_id} to a function that holds it.",
    .propose = propose,
    .weight = 4,
    .follow_ups = "merge_function_returns inline_function",
});

}  // namespace morph::kinds::wrap_early_terminator_in_function
