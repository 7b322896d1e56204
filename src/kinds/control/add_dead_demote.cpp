#include "edit/flow/early_terminators.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/capabilities.h"

namespace morph::kinds::add_dead_demote {
namespace {

using Step = pb::TransformationAddDeadDemote;

Refusal check_place(const State& state, Inst site) {
  REQUIRE_OK(check_site(site));
  REQUIRE(state.facts.is_dead(site.block()), "block_is_not_dead");
  REQUIRE(may_kill(site.function()), "instruction_not_allowed_in_stage");
  return {};
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst site = find_inst(state.module, step.insert_before());
  REQUIRE_OK(check_place(state, site));
  REQUIRE(state.module.has_capability(spv::CapabilityDemoteToHelperInvocation), "missing_capability");
  return site;
}

void apply(State& state, const Step& /*step*/, const Inst& site) {
  Builder(state.module, site).statement(spv::OpDemoteToHelperInvocation);
}

void propose(Proposer& p) {
  const Block block = p.any_dead_block();
  const Inst site = p.random.coin() ? block.first_non_phi() : block.terminator();
  if (!p.has_room(3) || check_place(p.state, site) || !need_capability(p, spv::CapabilityDemoteToHelperInvocation))
    return;
  Step step;
  *step.mutable_insert_before() = describe(site);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Demotes the invocation to a helper in a dead block.",
    .why_safe = "The block never runs.",
    .sentence = "Adds a dead OpDemoteToHelperInvocation before {insert_before}.",
    .propose = propose,
    .weight = 4,
    .follow_ups = "replace_boolean_constant_with_constant_binary add_opaque_predicate",
});

}  // namespace morph::kinds::add_dead_demote
