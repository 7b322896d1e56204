#include "edit/flow/guards.h"

#include "edit/flow/phis.h"
#include "edit/values/renaming.h"
#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/constants.h"

namespace morph {

bool is_always_guarded(Inst inst) {
  return (own_effects(inst) & ~effect::kNeedsGuard) != 0 ||
         inst.is(spv::OpNop, spv::OpExtInst, spv::OpFunctionCall, spv::OpImage, spv::OpSampledImage,
                 spv::OpImageSparseTexelsResident, spv::OpImageTexelPointer, spv::OpPtrAccessChain,
                 spv::OpInBoundsPtrAccessChain);
}

bool may_run_speculatively(const State& state, Inst inst) {
  if (inst.is(spv::OpUDiv, spv::OpSDiv, spv::OpUMod, spv::OpSMod, spv::OpSRem)) {
    const uint64_t divisor = constant_bits(inst.def(1)).value_or(0);
    return divisor != 0 && divisor != width_mask(inst.type().width()) && !state.facts.is_irrelevant(inst.def(1));
  }
  return own_effects(inst) == 0 && !decoration(state.module, inst.id(), spv::DecorationNoSignedWrap) &&
         !decoration(state.module, inst.id(), spv::DecorationNoUnsignedWrap);
}

void add_guard(State& state, Inst inst, Id condition, bool wanted, const Guard& guard) {
  Module& module = state.module;
  const Block head = inst.block();
  const Block execute = split_before(state, inst, guard.execute_block);
  const Block merge = split_before(state, inst.next(), guard.merge_block);
  Id otherwise = merge.id();
  if (is_value(inst)) {
    otherwise = guard.alternative_block;
    Builder alternative(module, module.add_block_after(execute, otherwise));
    if (guard.stand_in == 0) {
      alternative.value(spv::OpUndef, inst.type_id(), guard.placeholder, {});
    } else {
      alternative.value(spv::OpCopyObject, inst.type_id(), guard.placeholder, {guard.stand_in});
    }
    alternative.branch(merge.id());
    if (!inst.type().is_pointer()) state.facts.irrelevant_ids.insert(guard.placeholder);
    if (state.facts.is_dead(head)) state.facts.dead_blocks.insert(otherwise);

    const Id result = inst.id();
    move_to_new_result(module, inst, guard.actual_result);
    module.add(Position::start_of(merge), spv::OpPhi, inst.type_id(), result,
               {guard.actual_result, execute.id(), guard.placeholder, otherwise});
  }
  const Inst branch = head.terminator();
  Builder(module, branch).selection_merge(merge.id());
  module.rewrite(branch, spv::OpBranchConditional,
                 {condition, wanted ? execute.id() : otherwise, wanted ? otherwise : execute.id()});
}

}  // namespace morph
