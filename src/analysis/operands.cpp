#include "analysis/operands.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "analysis/analyses.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/opcodes.h"
#include "spirv/opcode_sets.h"

namespace morph {
namespace {

bool is_known_atomic(Inst inst) {
  return ops::kAtomics.has(inst.opcode()) || inst.is(spv::OpAtomicFAddEXT, spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT);
}

bool is_chain_index(Use use) { return is_access_chain(use.inst()) && use.word() > 0; }

// Nothing for the element operand of a pointer access chain, which steps over whole objects.
Type type_indexed_by(Use index) {
  const Inst chain = index.inst();
  const uint32_t first = chain.is(spv::OpAccessChain, spv::OpInBoundsAccessChain) ? 1 : 2;
  if (index.word() < first) return {};
  Type type = chain.def(0).type().pointee();
  for (uint32_t word = first; word < index.word(); ++word) {
    type = type.part(type.is_struct() ? index_value(chain.def(word)).value_or(0) : 0);
  }
  return type;
}

bool takes_any_index(Use index) {
  if (index.word() == 1 && index.inst().is(spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain)) return true;
  const Type indexed = type_indexed_by(index);
  return indexed.part() && !indexed.is_struct();
}

bool takes_any_pointer(Inst inst) {
  if (inst.is(spv::OpExtInst)) {
    return inst.module().instruction_set(inst[0]) == InstructionSet::Glsl &&
           (inst[1] == GLSLstd450Modf || inst[1] == GLSLstd450Frexp);
  }
  return is_access_chain(inst) || is_known_atomic(inst) ||
         inst.is(spv::OpLoad, spv::OpStore, spv::OpCopyMemory, spv::OpCopyObject, spv::OpArrayLength);
}

bool subgroup_operand_is_free(Inst inst, uint32_t word) {
  if (inst.is(spv::OpGroupNonUniformBroadcast, spv::OpGroupNonUniformQuadBroadcast, spv::OpGroupNonUniformQuadSwap)) {
    return word == 1;
  }
  // After the scope, the operation and the value comes the cluster size.
  return word <= 2;
}

bool takes_any_data(Inst inst, uint32_t word) {
  if (is_access_chain(inst)) return takes_any_index(Use(inst, word));
  if (inst.is(spv::OpImageGather, spv::OpImageSparseGather)) return word != 2;
  if (inst.is(spv::OpImageTexelPointer)) return word == 1;
  // An input attachment is read at a constant (0, 0).
  if (inst.is(spv::OpImageRead) && inst.def(0).type()[1] == spv::DimSubpassData) return word != 1;
  if (inst.is(spv::OpExtInst)) {
    const InstructionSet set = inst.module().instruction_set(inst[0]);
    return set == InstructionSet::Glsl || set == InstructionSet::OpenCl;
  }
  if (ops::kSubgroupOps.has(inst.opcode())) {
    return subgroup_operand_is_free(inst, word);
  }
  constexpr OpcodeSet kOnData =
      ops::kCompositeOps | ops::kComputations | ops::kDerivatives | ops::kImageOps | ops::kSparseImageReads;
  return kOnData.has(inst.opcode()) || is_known_atomic(inst) ||
         inst.is(spv::OpSDot, spv::OpUDot, spv::OpSUDot, spv::OpSDotAccSat, spv::OpUDotAccSat, spv::OpSUDotAccSat) ||
         inst.is(spv::OpStore, spv::OpPhi, spv::OpFunctionCall, spv::OpReturnValue, spv::OpBranchConditional,
                 spv::OpSwitch, spv::OpCopyLogical, spv::OpImageSparseTexelsResident);
}

// An initialiser or a constant image offset.
bool takes_any_constant(Use use) {
  const Inst inst = use.inst();
  return inst.is(spv::OpVariable) ||
         (inst.role(use.word()) == Role::FixedId && inst.is_understood() && ops::kImageLookups.has(inst.opcode()));
}

bool has_top_bit_set(Inst constant) {
  return sign_extend(constant_bits(constant).value_or(0), constant.type().width()) < 0;
}

}  // namespace

bool may_replace(Use use) {
  const Inst inst = use.inst();
  const Inst value = inst.def(use.word());
  if (!inst.block() || !inst.is_understood() || inst.role(use.word()) != Role::Id || !is_value(value)) return false;
  if (value.is(spv::OpSampledImage)) return false;
  return value.type().is_pointer() ? takes_any_pointer(inst) : takes_any_data(inst, use.word());
}

bool may_replace_with(Use use, Inst value) {
  if (!may_gain_uses(value)) return false;
  const Inst old_value = use.inst().def(use.word());
  const Type old_type = old_value.type();
  const Type new_type = value.type();
  if (takes_any_constant(use)) return (is_constant(value) || is_spec_constant(value)) && new_type == old_type;
  if (use.inst().is(spv::OpControlBarrier, spv::OpMemoryBarrier)) {
    return is_constant(value) && new_type == old_type && constant_bits(value) == constant_bits(old_value);
  }
  if (!may_replace(use) || (is_chain_index(use) && has_top_bit_set(value))) return false;
  return new_type == old_type || (ignores_signedness(use) && old_type.scalar().is_int() && new_type.scalar().is_int() &&
                                  old_type.width() == new_type.width() && old_type.lanes() == new_type.lanes());
}

bool ignores_signedness(Use use) {
  const Inst inst = use.inst();
  if (inst.is(spv::OpAccessChain)) return use.word() > 0;
  return (ops::kIntegerComparisons | ops::kShifts | ops::kBitwiseOps).has(inst.opcode()) ||
         inst.is(spv::OpSNegate, spv::OpIAdd, spv::OpISub, spv::OpIMul, spv::OpSDiv, spv::OpSRem, spv::OpSMod);
}

bool selects_descriptor(Use use) {
  const Inst inst = use.inst();
  const Module& module = inst.module();
  const Inst value = inst.def(use.word());
  if (!value.is_global() && module.has_capability(spv::CapabilityShaderNonUniform) &&
      decoration(module, value.id(), spv::DecorationNonUniform)) {
    return true;
  }
  if (!is_chain_index(use)) return false;
  const spv::StorageClass storage = inst.type().storage_class();
  if (storage == spv::StorageClassUniformConstant) return !module.has_capability(spv::CapabilityKernel);
  if (storage != spv::StorageClassUniform && storage != spv::StorageClassStorageBuffer) return false;
  Type element = type_indexed_by(use);
  if (element.is_struct()) return false;
  while (element.is_array() || element.is(spv::OpTypeRuntimeArray)) element = element.part();
  return element.is_struct() && (decoration(module, element.id(), spv::DecorationBlock) ||
                                 decoration(module, element.id(), spv::DecorationBufferBlock));
}

bool has_forbidden_values(Use use) {
  const Inst inst = use.inst();
  const uint32_t word = use.word();
  if (ops::kShifts.has(inst.opcode()) || inst.is(spv::OpVectorExtractDynamic, spv::OpUDiv, spv::OpUMod))
    return word == 1;
  if (inst.is(spv::OpVectorInsertDynamic)) return word == 2;
  if (inst.is(spv::OpBitFieldInsert)) return word >= 2;
  if (inst.is(spv::OpBitFieldSExtract, spv::OpBitFieldUExtract)) return word >= 1;
  if (inst.is(spv::OpStore)) return word == 0;
  // Many extended instructions have a limited domain.
  return is_access_chain(inst) || inst.is(spv::OpExtInst) || own_effects(inst) != 0;
}

bool may_gain_uses(Inst value) {
  if (!is_value(value) || value.is(spv::OpSampledImage)) return false;
  const Module& module = value.module();
  if (value.type().is_pointer()) return !value.is(spv::OpUndef, spv::OpConstantNull);
  if (value.is(spv::OpFConvert)) return !decoration(module, value.id(), spv::DecorationFPRoundingMode);
  // The workgroup size is a constant that only some entry points may use.
  const bool several_entry_points = static_cast<bool>((*module.section(Section::EntryPoints).begin()).next());
  return !several_entry_points || !value.is_global() || value.type().lanes() != 3 ||
         !decoration(module, value.id(), spv::DecorationBuiltIn);
}

}  // namespace morph
