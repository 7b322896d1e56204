// The features that a module needs for what it does, from the specification's "Runtime SPIR-V Validation".

#include <algorithm>
#include <map>

#include "ir/annotations.h"
#include "run/vulkan/image_operands.h"
#include "run/vulkan/needs.h"

namespace morph::run {
namespace {

constexpr Word kModeMaximallyReconverges = 6023;
constexpr spv::Op kOpFusedMultiplyAdd = to_opcode(4427);

// By width. A float with no mode of the sort has 0.
using FloatModes = std::map<Word, Word>;

void add_independence(const FloatModes& modes, const Independence& names, Needs& needs) {
  for (const auto& [width, mode] : modes) {
    for (const auto& [other_width, other_mode] : modes) {
      if (mode != other_mode)
        needs.features.emplace(width == 32 || other_width == 32 ? names.of_32_bits : names.of_all);
    }
  }
}

void add_mode_needs(const Module& module, Needs& needs) {
  FloatModes denormals;
  for (const Inst global : module.section(Section::Globals)) {
    if (Type(global).is_float()) denormals[global[0]] = 0;
  }
  FloatModes roundings = denormals;
  for (const Inst mode : module.section(Section::ExecutionModes)) {
    if (mode[1] == spv::ExecutionModeLocalSizeId) needs.features.insert("maintenance4");
    if (mode[1] == spv::ExecutionModeSubgroupUniformControlFlowKHR) {
      needs.features.insert("shaderSubgroupUniformControlFlow");
    }
    if (mode[1] == kModeMaximallyReconverges) needs.features.insert("shaderMaximalReconvergence");
    if (mode[1] < spv::ExecutionModeDenormPreserve || mode[1] > spv::ExecutionModeRoundingModeRTZ) continue;
    needs.features.insert(fmt::format("shader{}Float{}", enumerant_name("ExecutionMode", mode[1]), mode[2]));
    if (mode[1] <= spv::ExecutionModeDenormFlushToZero) denormals[mode[2]] = mode[1];
    if (mode[1] >= spv::ExecutionModeRoundingModeRTE) roundings[mode[2]] = mode[1];
  }
  add_independence(denormals, kDenormIndependence, needs);
  add_independence(roundings, kRoundingIndependence, needs);
}

void add_atomic_needs(Inst atomic, Needs& needs) {
  const Type value = atomic.is(spv::OpAtomicStore) ? atomic.def(3).type() : atomic.type();
  if (!value.is_float() && value.width() != 64) return;
  // An untyped pointer has its storage class in the same word.
  const Word storage = atomic.def(0).type()[0];
  std::string_view memory = storage == spv::StorageClassImage ? "Image" : "Buffer";
  if (storage == spv::StorageClassWorkgroup || storage == spv::StorageClassTaskPayloadWorkgroupEXT) memory = "Shared";
  std::string_view operation = atomic.is(spv::OpAtomicFAddEXT) ? "AtomicAdd" : "Atomics";
  if (atomic.is(spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT)) operation = "AtomicMinMax";
  needs.features.insert(
      fmt::format("shader{}{}{}{}", memory, value.is_float() ? "Float" : "Int", value.width(), operation));
}

void add_subgroup_needs(Inst inst, spv::ExecutionModel stage, Needs& needs) {
  const auto is_extended = [](Type type) {
    return type.width() != 0 && type.width() != 32 && (type.width() != 64 || type.scalar().is_int());
  };
  if (is_extended(inst.is(spv::OpGroupNonUniformAllEqual) ? inst.def(1).type() : inst.type())) {
    needs.features.insert("shaderSubgroupExtendedTypes");
  }
  if (inst.is(spv::OpGroupNonUniformQuadBroadcast, spv::OpGroupNonUniformQuadSwap) && !always_has_quads(stage)) {
    needs.features.insert("subgroupQuadOperationsInAllStages");
  }
  if (inst.is(spv::OpGroupNonUniformRotateKHR) && inst.size() > 3) {
    needs.features.insert("shaderSubgroupRotateClustered");
  }
}

void add_instruction_needs(Inst inst, spv::ExecutionModel stage, Needs& needs) {
  const OpInfo* info = op_info(inst.opcode());
  const std::string_view name = info != nullptr ? info->name : "";
  if (name.starts_with("OpAtomic")) add_atomic_needs(inst, needs);
  if (name.starts_with("OpGroupNonUniform")) add_subgroup_needs(inst, stage, needs);
  if (inst.is(spv::OpReadClockKHR)) {
    needs.features.insert(inst.def(0)[0] == spv::ScopeDevice ? "shaderDeviceClock" : "shaderSubgroupClock");
  }
  if (inst.is(kOpFusedMultiplyAdd)) needs.features.insert(fmt::format("shaderFmaFloat{}", inst.type().width()));
  if (image_operand(inst, spv::ImageOperandsOffsetMask) && !is_gather(inst)) needs.features.insert("maintenance8");
  if (inst.is(spv::OpBitCount, spv::OpBitReverse, spv::OpBitFieldInsert, spv::OpBitFieldSExtract,
              spv::OpBitFieldUExtract) &&
      inst.def(0).type().width() != 32) {
    needs.features.insert("maintenance9");
  }
}

bool may_be_written(const Resource& resource) {
  const Module& module = resource.variable.module();
  if (!resource.used || decoration(module, resource.variable.id(), spv::DecorationNonWritable)) return false;
  if (resource.sort != Resource::Sort::StorageBuffer) return resource.is_storage_image();
  for (uint32_t member = 0; member < resource.type.part_count(); ++member) {
    if (!member_decoration(module, resource.type.id(), member, spv::DecorationNonWritable)) return true;
  }
  return false;
}

void add_stage_needs(const Interface& interface, Needs& needs) {
  const bool stores = std::ranges::any_of(interface.resources, may_be_written);
  if (stores && interface.stage == spv::ExecutionModelFragment) needs.features.insert("fragmentStoresAndAtomics");
  if (stores && interface.stage <= spv::ExecutionModelGeometry) needs.features.insert("vertexPipelineStoresAndAtomics");
  if (interface.stage == spv::ExecutionModelTaskEXT) needs.features.insert("taskShader");
}

}  // namespace

void add_implied_needs(const Module& module, const Interface& interface, Needs& needs) {
  add_mode_needs(module, needs);
  add_stage_needs(interface, needs);
  for (const Inst global : module.section(Section::Globals)) {
    if (global.is(spv::OpVariable) && global[0] == spv::StorageClassWorkgroup && global.size() > 1) {
      needs.features.insert("shaderZeroInitializeWorkgroupMemory");
    }
  }
  for_each_instruction(module, [&](Inst inst) { add_instruction_needs(inst, interface.stage, needs); });
}

}  // namespace morph::run
