#include "analysis/effects.h"

#include "ir/constants.h"
#include "ir/opcodes.h"
#include "spirv/opcode_sets.h"

namespace morph {
namespace {

using namespace effect;

Effects access_chain_effects(Inst chain) {
  Type type = chain.def(0).type().pointee();
  for (uint32_t word = 1; word < chain.size(); ++word) {
    const auto index = index_value(chain.def(word));
    if (!index || *index >= type.part_count()) return kNeedsGuard;
    type = type.part(*index);
  }
  return 0;
}

Effects extended_effects(Inst inst) {
  if (is_debug_info(inst)) return inst.def(0).string(0).ends_with("DebugPrintf") ? kWrites : 0;
  const InstructionSet set = inst.module().instruction_set(inst[0]);
  if (set == InstructionSet::Glsl && ops::kGlslInterpolations.has(inst[1])) {
    return kReads | kConvergent | kStageBound;
  }
  for (uint32_t word = 2; word < inst.size(); ++word) {
    if (inst.is_id(word) && inst.def(word).type().is_pointer()) return kReads | kWrites | kNeedsGuard;
  }
  return 0;
}

Effects image_effects(Inst inst, std::string_view name) {
  if (inst.is(spv::OpSampledImage, spv::OpImage, spv::OpImageSparseTexelsResident)) return 0;
  if (inst.is(spv::OpImageWrite)) return kWrites | kNeedsGuard;
  if (inst.is(spv::OpImageQueryLod) || name.ends_with("ImplicitLod")) {
    return kReads | kNeedsGuard | kConvergent | kStageBound;
  }
  // Reading an input attachment is for fragment shaders.
  if (inst.is(spv::OpImageRead) && inst.def(0).type()[1] == spv::DimSubpassData) return kReads | kStageBound;
  return name.ends_with("NV") || name.ends_with("QCOM") ? kEvery : kReads | kNeedsGuard;
}

Effects effects_by_group(Inst inst) {
  const OpInfo& info = *op_info(inst.opcode());
  const std::string_view group = info.group;
  const std::string_view name = info.name;
  if (name.find("Cooperative") != std::string_view::npos) return kEvery;
  if (group == "Arithmetic" || group == "Bit" || group == "Relational_and_Logical" || group == "Conversion" ||
      group == "Composite") {
    // Arithmetic on a type that we do not know, such as a cooperative matrix, may involve other invocations.
    const Type type = inst.type();
    return type.is_scalar() || type.is_composite() || type.is_pointer() ? 0 : kConvergent;
  }
  if (group == "Image") return image_effects(inst, name);
  if (group == "Atomic") return kReads | kWrites | kSynchronises | kNeedsGuard;
  if (group == "Derivative") return kConvergent | kStageBound;
  if (group == "Non-Uniform") return kConvergent | kStageBound;
  return kEvery;
}

}  // namespace

Effects own_effects(Inst inst) {
  if (!inst.is_understood()) return kEvery;
  if (ends_invocation(inst)) return kEndsInvocation | kStageBound;
  if (is_terminator(inst) || is_merge(inst)) return 0;
  switch (inst.opcode()) {
    case spv::OpNop:
    case spv::OpLabel:
    case spv::OpPhi:
    case spv::OpUndef:
    case spv::OpVariable:
    case spv::OpFunction:
    case spv::OpFunctionParameter:
    case spv::OpFunctionCall:
    case spv::OpArrayLength:
    case spv::OpCopyLogical:
      return 0;
    case spv::OpLoad:
      return kReads;
    case spv::OpStore:
    case spv::OpLifetimeStart:
    case spv::OpLifetimeStop:
      return kWrites;
    case spv::OpCopyMemory:
    case spv::OpCopyMemorySized:
      return kReads | kWrites;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
      return access_chain_effects(inst);
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
    case spv::OpImageTexelPointer:
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpUMod:
    case spv::OpSMod:
    case spv::OpSRem:
    case spv::OpFMod:
    case spv::OpFRem:
    case spv::OpConvertFToU:
    case spv::OpConvertFToS:
      return kNeedsGuard;
    case spv::OpControlBarrier:
      return kReads | kWrites | kSynchronises | kConvergent | kStageBound;
    case spv::OpMemoryBarrier:
      return kReads | kWrites | kSynchronises | kStageBound;
    case spv::OpDemoteToHelperInvocation:
      return kWrites | kEndsInvocation | kStageBound;
    case spv::OpIsHelperInvocationEXT:
      return kReads | kStageBound;
    case spv::OpExtInst:
      return extended_effects(inst);
    default:
      return effects_by_group(inst);
  }
}

}  // namespace morph
