#include <algorithm>

#include "analysis/calls.h"
#include "edit/flow/early_terminators.h"
#include "kinds/value_parts/capabilities.h"

namespace morph::kinds::replace_kill {
namespace {

using Step = pb::TransformationReplaceKill;

// Drivers differ on whether a killed invocation goes on as a helper, and a demoted one may be stopped or not.
bool others_may_miss_it(const State& state, Block block) {
  return !state.facts.is_dead(block) &&
         std::ranges::any_of(entry_points_reaching(block.function()), [&](Inst entry_point) {
           return (state.analyses.effects(entry_point.def(1).function()) & effect::kConvergent) != 0;
         });
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst exit = state.module.block(step.block_id()).terminator();
  REQUIRE(exit.is(spv::OpKill, spv::OpTerminateInvocation), "block_does_not_end_in_kill");
  REQUIRE(step.opcode() == spv::OpTerminateInvocation || step.opcode() == exit.opcode(), "wrong_opcode");
  REQUIRE(step.opcode() != exit.opcode() || step.demote_first(), "nothing_changes");
  REQUIRE(!step.demote_first() || state.module.has_capability(spv::CapabilityDemoteToHelperInvocation),
          "missing_capability");
  REQUIRE_SAFE(!others_may_miss_it(state, exit.block()), "changes_convergence");
  return exit;
}

void apply(State& state, const Step& step, const Inst& exit) {
  if (step.demote_first()) Builder(state.module, exit).statement(spv::OpDemoteToHelperInvocation);
  if (step.opcode() == exit.opcode()) return;
  declare_extension(state.module, "SPV_KHR_terminate_invocation", spirv_version(1, 6));
  state.module.rewrite(exit, spv::OpTerminateInvocation, {});
}

void propose(Proposer& p) {
  const Inst exit = p.any_inst({spv::OpKill, spv::OpTerminateInvocation},
                               [](Inst inst) { return !inst.previous().is(spv::OpDemoteToHelperInvocation); });
  if (!exit || !p.has_room(3) || others_may_miss_it(p.state, exit.block())) return;
  const bool may_terminate = has_early_terminator(p.module, spv::OpTerminateInvocation) ||
                             p.options.features.highest_version >= spirv_version(1, 6);
  Step step;
  step.set_block_id(exit.block().id());
  step.set_opcode(may_terminate && p.random.percent(80) ? spv::OpTerminateInvocation : exit.opcode());
  step.set_demote_first((step.opcode() == exit.opcode() || p.random.percent(35)) &&
                        need_capability(p, spv::CapabilityDemoteToHelperInvocation));
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Turns OpKill into OpTerminateInvocation, or demotes the invocation just before it ends, or both.",
    .why_safe = "The invocation writes nothing more either way, and no other invocation needs it.",
    .sentence = "Ends {%block_id} with {demote_first?a demote and |}{op:opcode}.",
    .propose = propose,
    .weight = 6,
    .follow_ups = "wrap_early_terminator_in_function inline_function",
});

}  // namespace morph::kinds::replace_kill
