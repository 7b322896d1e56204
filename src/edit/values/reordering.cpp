#include "edit/values/reordering.h"

#include <algorithm>

#include "analysis/memory.h"

namespace morph {
namespace {

Effects effects_on_order(Inst inst) {
  return (inst.is(spv::OpFunctionCall) ? effect::kEvery : own_effects(inst)) &
         ~(effect::kNeedsGuard | effect::kStageBound);
}

bool conflict(const State& state, const MemoryAccess& a, const MemoryAccess& b) {
  if (is_ordered(a) && is_ordered(b)) return true;
  const auto matters = [&](Inst pointer) {
    const Sharing sharing = sharing_of(pointer);
    return sharing != Sharing::Constant && !(sharing == Sharing::Own && points_into_irrelevant(state, pointer));
  };
  return (a.writes || b.writes) && may_alias(a.pointer, b.pointer) && matters(a.pointer) && matters(b.pointer);
}

// Whether `inst` is indifferent to what the other instruction does besides its own accesses.
bool ignores(Inst inst, Effects effects, Effects other) {
  if ((other & (effect::kSynchronises | effect::kEndsInvocation)) == 0) return true;
  if ((effects & ~(effect::kReads | effect::kWrites)) != 0) return false;
  return std::ranges::all_of(accesses_of(inst), [&](const MemoryAccess& access) {
    const Sharing sharing = sharing_of(access.pointer);
    return sharing == Sharing::Constant || (sharing == Sharing::Own && (other & effect::kUnknown) == 0);
  });
}

}  // namespace

bool points_into_irrelevant(const State& state, Inst pointer) {
  for (int links = 0; pointer && links < kMaxPointerLinks; ++links, pointer = base_pointer(pointer)) {
    if (state.facts.irrelevant_pointees.contains(pointer.id())) return true;
  }
  return false;
}

bool may_pass(const State& state, Inst first, Inst second) {
  const Effects effects = effects_on_order(first);
  const Effects other = effects == 0 ? 0 : effects_on_order(second);
  if (other == 0 || state.facts.is_dead(first.block())) return true;
  if (!ignores(first, effects, other) || !ignores(second, other, effects)) return false;
  const std::vector<MemoryAccess> others = accesses_of(second);
  return std::ranges::none_of(accesses_of(first), [&](const MemoryAccess& a) {
    return std::ranges::any_of(others, [&](const MemoryAccess& b) { return conflict(state, a, b); });
  });
}

}  // namespace morph
