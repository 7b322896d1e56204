#include <utility>

#include "analysis/memory.h"
#include "kinds/proposer.h"

namespace morph::kinds::set_memory_operands_mask {
namespace {

using Step = pb::TransformationSetMemoryOperandsMask;

struct Plan {
  Inst access;
  std::vector<MemoryOperands> masks;
};

bool takes_two_masks(Inst access) {
  return access.is(spv::OpCopyMemory, spv::OpCopyMemorySized) && access.module().version() >= spirv_version(1, 4);
}

// At least up to `index`. Spelling out a mask changes nothing: a copy's only mask is for both of its pointers.
std::vector<MemoryOperands> masks_up_to(Inst access, uint32_t index) {
  std::vector<MemoryOperands> masks = memory_operands_of(access).value_or(std::vector<MemoryOperands>());
  if (index < masks.size()) return masks;
  masks.clear();
  for (const MemoryAccess& side : accesses_of(access)) masks.push_back(side.operands);
  masks.resize(size_t{index} + 1);
  return masks;
}

Checked<Plan> check(const State& state, const Step& step) {
  const Inst access = find_inst(state.module, step.memory_access_instruction());
  const uint32_t index = step.memory_operands_mask_index();
  REQUIRE(access, "no_such_instruction");
  REQUIRE(memory_operands_of(access), "unknown_memory_operands");
  REQUIRE(index == 0 || (index == 1 && takes_two_masks(access)), "no_such_operand");
  Plan plan{access, masks_up_to(access, index)};
  const Word old_mask = std::exchange(plan.masks[index].mask, step.memory_operands_mask());
  const Word changed = old_mask ^ step.memory_operands_mask();
  REQUIRE((changed & ~MemoryOperands::kHints) == 0, "memory_operands_differ");
  REQUIRE((changed & old_mask & spv::MemoryAccessVolatileMask) == 0, "access_is_volatile");
  return plan;
}

void apply(State& state, const Step& /*step*/, const Plan& plan) {
  Words operands = plan.access.operands();
  operands.resize(first_memory_operand(plan.access));
  for (const MemoryOperands& mask : plan.masks) {
    for (const Word word : mask.words()) operands.push_back(word);
  }
  state.module.rewrite(plan.access, plan.access.opcode(), operands);
}

void propose(Proposer& p) {
  const Inst access = p.any_inst({spv::OpLoad, spv::OpStore, spv::OpCopyMemory, spv::OpCopyMemorySized});
  if (!access) return;
  const uint32_t index = takes_two_masks(access) ? p.random.below(2) : 0;
  const Word old_mask = masks_up_to(access, index)[index].mask;
  // Volatile is for good, and keeps optimisers away from the variable, so it is the rarer one.
  const Word mask =
      p.random.percent(25) ? old_mask | spv::MemoryAccessVolatileMask : old_mask ^ spv::MemoryAccessNontemporalMask;
  Step step;
  *step.mutable_memory_access_instruction() = describe(access);
  step.set_memory_operands_mask(mask);
  step.set_memory_operands_mask_index(index);
  if (mask != old_mask) p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Makes a load, a store or a copy volatile, or changes its Nontemporal hint.",
    .why_safe = "Both only restrict or steer the compiler.",
    .sentence = "Sets memory operand mask {memory_operands_mask_index} of {memory_access_instruction} to "
                "{memory_operands_mask}.",
    .propose = propose,
    .weight = 5,
});

}  // namespace morph::kinds::set_memory_operands_mask
