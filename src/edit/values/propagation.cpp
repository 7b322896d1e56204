#include "edit/values/propagation.h"

#include "ir/annotations.h"
#include "ir/opcode_range.h"

namespace morph::kinds {

bool is_propagatable(Inst inst) {
  const bool listed = opcode_between(inst, spv::OpVectorExtractDynamic, spv::OpTranspose) ||
                      opcode_between(inst, spv::OpConvertFToU, spv::OpQuantizeToF16) ||
                      opcode_between(inst, spv::OpBitcast, spv::OpBitCount) ||
                      inst.is(spv::OpUndef, spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpArrayLength,
                              spv::OpSatConvertSToU, spv::OpSatConvertUToS, spv::OpCopyLogical);
  return listed && (own_effects(inst) & ~effect::kNeedsGuard) == 0;
}

void add_copy(Module& module, Position position, Inst original, Id id, const Words& operands) {
  module.add(position, original.opcode(), original.type_id(), id, operands);
  copy_decorations(module, original.id(), id);
}

}  // namespace morph::kinds
