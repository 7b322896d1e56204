#include "edit/values/propagation.h"

#include "ir/annotations.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds {

bool is_propagatable(Inst inst) {
  const bool listed =
      ((ops::kCompositeOps | ops::kComputations).has(inst.opcode()) && !ops::kPointerConversions.has(inst.opcode())) ||
      inst.is(spv::OpUndef, spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpArrayLength, spv::OpCopyLogical);
  return listed && (own_effects(inst) & ~effect::kNeedsGuard) == 0;
}

void add_copy(Module& module, Position position, Inst original, Id id, const Words& operands) {
  module.add(position, original.opcode(), original.type_id(), id, operands);
  copy_decorations(module, original.id(), id);
}

}  // namespace morph::kinds
