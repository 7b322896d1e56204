// Cuts that leave an instruction in its commonest form, so that whatever is unusual in a result is so for a reason.

#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"

namespace morph::reduce {
namespace {

struct Form {
  spv::Op opcode;
  Words operands;
};

Form plain_form_of(Inst inst) {
  switch (inst.opcode()) {
    case spv::OpFunction:
      return {spv::OpFunction, {spv::FunctionControlMaskNone, inst[1]}};
    case spv::OpSelectionMerge:
      return {spv::OpSelectionMerge, {inst[0], spv::SelectionControlMaskNone}};
    case spv::OpLoopMerge:
      return {spv::OpLoopMerge, {inst[0], inst[1], spv::LoopControlMaskNone}};
    case spv::OpBranchConditional:
      return {spv::OpBranchConditional, {inst[0], inst[1], inst[2]}};
    case spv::OpLoad:
    case spv::OpVariable:
      return {inst.opcode(), {inst[0]}};
    case spv::OpStore:
    case spv::OpCopyMemory:
      return {inst.opcode(), {inst[0], inst[1]}};
    case spv::OpMemberDecorate:
      if (inst[1] != 0 || inst[2] != spv::DecorationOffset) return {inst.opcode(), inst.operands()};
      return {inst.opcode(), {inst[0], 0, spv::DecorationOffset, 0}};
    case spv::OpInBoundsAccessChain:
      return {spv::OpAccessChain, inst.operands()};
    case spv::OpTerminateInvocation:
      return {spv::OpKill};
    case spv::OpKill:
    case spv::OpUnreachable:
      return {inst.function().return_type().is_void() ? spv::OpReturn : inst.opcode()};
    case spv::OpSpecConstant:
      return {spv::OpConstant, inst.operands()};
    case spv::OpSpecConstantTrue:
      return {spv::OpConstantTrue};
    case spv::OpSpecConstantFalse:
      return {spv::OpConstantFalse};
    case spv::OpSpecConstantComposite:
      return {spv::OpConstantComposite, inst.operands()};
    default:
      return {inst.opcode(), inst.operands()};
  }
}

Cuts list_unusual_forms(const Scene& scene) {
  return cuts_where(instructions_of(scene.module), [](Inst inst) {
    const Form plain = plain_form_of(inst);
    return plain.opcode != inst.opcode() || plain.operands != inst.operands();
  });
}

void use_plain_form(Draft& draft, Inst inst, uint64_t /*choice*/) {
  if (is_spec_constant(inst)) {
    for (const Use use : draft.module.uses(inst.id())) {
      if (use.inst().is(spv::OpDecorate) && use.inst()[1] == spv::DecorationSpecId) draft.discard(use.inst());
    }
  }
  const Form plain = plain_form_of(inst);
  draft.module.rewrite(inst, plain.opcode, plain.operands);
}

}  // namespace

const Reduction kUsePlainForms = {list_unusual_forms, use_plain_form};

}  // namespace morph::reduce
