#include "edit/values/new_access.h"
#include "kinds/proposer.h"

namespace morph::kinds::toggle_access_chain_instruction {
namespace {

using Step = pb::TransformationToggleAccessChainInstruction;

// An index that is out of range there is undefined behaviour already. In a buffer it may be robust access at work.
bool is_accessed_at_once(Inst chain) {
  constexpr int kMostLookedAt = 16;
  if (sharing_of(chain) != Sharing::Own) return false;
  Inst inst = chain.next();
  for (int distance = 0; inst && distance < kMostLookedAt; ++distance, inst = inst.next()) {
    if (inst.is(spv::OpLoad, spv::OpStore, spv::OpCopyMemory) && inst[0] == chain.id()) return true;
    if (inst.is(spv::OpFunctionCall) || (own_effects(inst) & effect::kEndsInvocation) != 0) break;
  }
  return false;
}

bool may_toggle(const State& state, Inst chain) {
  return chain.is(spv::OpInBoundsAccessChain) || state.facts.is_dead(chain.block()) ||
         has_indices_in_range(state, chain) || is_accessed_at_once(chain);
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst chain = find_inst(state.module, step.instruction_descriptor());
  REQUIRE(chain, "no_such_instruction");
  REQUIRE(chain.is(spv::OpAccessChain, spv::OpInBoundsAccessChain), "wrong_opcode");
  REQUIRE_SAFE(may_toggle(state, chain), "pointer_may_be_out_of_bounds");
  return chain;
}

void apply(State& state, const Step& /*step*/, const Inst& chain) {
  state.module.rewrite(chain, chain.is(spv::OpAccessChain) ? spv::OpInBoundsAccessChain : spv::OpAccessChain,
                       chain.operands());
}

void propose(Proposer& p) {
  const Inst chain = p.any_inst({spv::OpAccessChain, spv::OpInBoundsAccessChain},
                                [&](Inst inst) { return may_toggle(p.state, inst); });
  if (!chain) return;
  Step step;
  *step.mutable_instruction_descriptor() = describe(chain);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Turns an OpAccessChain into an OpInBoundsAccessChain, or back.",
    .why_safe = "The two agree where the indices are in range.",
    .sentence = "Switches {instruction_descriptor} between the plain and the in-bounds access chain.",
    .propose = propose,
    .weight = 5,
});

}  // namespace morph::kinds::toggle_access_chain_instruction
