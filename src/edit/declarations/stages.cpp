#include "edit/declarations/stages.h"

#include <algorithm>

#include "analysis/calls.h"
#include "analysis/memory.h"
#include "analysis/operands.h"
#include "edit/declarations/variables.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

bool stage_has_workgroups(Inst entry_point) {
  const Word model = entry_point[0];
  return model == spv::ExecutionModelGLCompute || model == spv::ExecutionModelKernel ||
         model == spv::ExecutionModelTaskNV || model == spv::ExecutionModelMeshNV ||
         model == spv::ExecutionModelTaskEXT || model == spv::ExecutionModelMeshEXT;
}

// From the specifications of the extensions that bring each class, and Vulkan's own rules for the first two.
bool stage_has_storage_class(const State& state, Inst entry_point, spv::StorageClass storage) {
  const auto is_in = [&](auto... models) { return ((entry_point[0] == models) || ...); };
  const bool traces =
      is_in(spv::ExecutionModelRayGenerationKHR, spv::ExecutionModelClosestHitKHR, spv::ExecutionModelMissKHR);
  const bool is_callable = is_in(spv::ExecutionModelCallableKHR);
  const bool traverses = is_in(spv::ExecutionModelIntersectionKHR, spv::ExecutionModelAnyHitKHR);
  // Older headers lack the names.
  constexpr Word kTileImage = 4172;
  constexpr Word kHitObjectAttribute = 5411;
  switch (Word{storage}) {
    case spv::StorageClassOutput:
      return !state.vulkan || !(traces || is_callable || traverses || is_in(spv::ExecutionModelGLCompute));
    case spv::StorageClassWorkgroup:
      return !state.vulkan || stage_has_workgroups(entry_point);
    case kTileImage:
      return is_in(spv::ExecutionModelFragment);
    case spv::StorageClassTaskPayloadWorkgroupEXT:
      return is_in(spv::ExecutionModelTaskEXT, spv::ExecutionModelMeshEXT);
    case spv::StorageClassRayPayloadKHR:
    case spv::StorageClassHitObjectAttributeNV:
    case kHitObjectAttribute:
      return traces;
    case spv::StorageClassIncomingRayPayloadKHR:
      return is_in(spv::ExecutionModelAnyHitKHR, spv::ExecutionModelClosestHitKHR, spv::ExecutionModelMissKHR);
    case spv::StorageClassHitAttributeKHR:
      return traverses || is_in(spv::ExecutionModelClosestHitKHR);
    case spv::StorageClassCallableDataKHR:
      return traces || is_callable;
    case spv::StorageClassIncomingCallableDataKHR:
      return is_callable;
    case spv::StorageClassShaderRecordBufferKHR:
      return traces || is_callable || traverses;
    default:
      return true;
  }
}

// Some stages may only read a class of memory, and some only write it.
bool stage_allows_access(Inst entry_point, const MemoryAccess& access) {
  const spv::StorageClass storage = access.pointer.type().storage_class();
  if (!access.writes) return storage != spv::StorageClassOutput || entry_point[0] != spv::ExecutionModelMeshEXT;
  return storage != spv::StorageClassHitAttributeKHR || entry_point[0] == spv::ExecutionModelIntersectionKHR;
}

bool is_only_push_constant(Inst variable) {
  return std::ranges::none_of(variable.module().section(Section::Globals), [&](Inst other) {
    return other != variable && other.is(spv::OpVariable) && other[0] == spv::StorageClassPushConstant;
  });
}

// Scopes and semantics are told apart by position only, so a semantics of the same value counts too.
bool names_scope(Inst inst, spv::Scope scope) {
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (inst.role(word) == Role::FixedId && index_value(inst.def(word)).value_or(scope) == scope) return true;
  }
  return false;
}

// Whether the variable could join the entry point's interface, whatever its stage and modes.
bool may_join_interface(const State& state, Inst entry_point, Inst value) {
  // An untyped variable, for one, would have to be listed.
  if (!value.is(spv::OpVariable)) return value.is(spv::OpConstantNull, spv::OpUndef);
  switch (value[0]) {
    case spv::StorageClassPrivate:
    case spv::StorageClassCrossWorkgroup:
      return true;
    case spv::StorageClassWorkgroup:
      return stage_has_workgroups(entry_point) && !state.analyses.traits(value.type().pointee()).interface;
    case spv::StorageClassUniformConstant:
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer:
      return !state.vulkan || (decoration(state.module, value.id(), spv::DecorationBinding) &&
                               !decoration(state.module, value.id(), spv::DecorationInputAttachmentIndex));
    case spv::StorageClassPushConstant:
      return is_only_push_constant(value);
    default:
      return false;
  }
}

bool is_used_from(Inst entry_point, Inst variable) {
  return std::ranges::any_of(variable.module().uses(variable.id()), [&](Use use) {
    return use.inst().block() && !is_debug_info(use.inst()) &&
           reaches(entry_point.def(1).function(), use.inst().function());
  });
}

}  // namespace

Refusal check_entry_point_may_use(const State& state, Inst entry_point, Inst value) {
  if (!value.is_global() || !is_value(value)) return {};
  if (!value.type().is_pointer()) {
    // Among constants, only the workgroup size is bound to some stages.
    REQUIRE(may_gain_uses(value) || stage_has_workgroups(entry_point), "variable_not_allowed_in_stage");
    return {};
  }
  REQUIRE(stage_has_storage_class(state, entry_point, value.type().storage_class()), "variable_not_allowed_in_stage");
  if (may_join_interface(state, entry_point, value)) return {};
  REQUIRE(is_listed(entry_point, value.id()), "variable_not_allowed_in_stage");
  // DXC lists every variable in every entry point, so only a use shows that a built-in suits its stage and modes.
  REQUIRE_SAFE_SINCE(2, is_used_from(entry_point, value), "first_use_of_interface_variable");
  return {};
}

bool allows_first_access(const Module& module, Inst variable) {
  const Inst entry_point = only_entry_point(module);
  if (!entry_point || variable[0] == spv::StorageClassPushConstant) return false;
  if (variable[0] == spv::StorageClassWorkgroup && entry_point[0] != spv::ExecutionModelGLCompute) return false;
  return (!needs_listing(variable) || is_listed(entry_point, variable.id())) &&
         !decoration(module, variable.id(), spv::DecorationBuiltIn);
}

bool is_usable_in_every_stage(Inst constant) {
  return may_gain_uses(constant) ||
         std::ranges::all_of(constant.module().section(Section::EntryPoints),
                             [](Inst entry) { return entry[0] == spv::ExecutionModelGLCompute; });
}

bool entry_point_may_run(const State& state, Inst entry_point, Inst inst) {
  if (inst.type().is_pointer() && !stage_has_storage_class(state, entry_point, inst.type().storage_class()))
    return false;
  for (const MemoryAccess& access : accesses_of(inst)) {
    if (!stage_allows_access(entry_point, access)) return false;
  }
  if (names_scope(inst, spv::ScopeShaderCallKHR)) return false;
  if (names_scope(inst, spv::ScopeWorkgroup) && !stage_has_workgroups(entry_point)) return false;
  const Effects effects = own_effects(inst);
  if ((effects & effect::kStageBound) == 0) return true;
  if ((effects & effect::kUnknown) != 0) return entry_point[0] == spv::ExecutionModelKernel;
  if (inst.is(spv::OpControlBarrier, spv::OpMemoryBarrier)) return stage_has_workgroups(entry_point);
  if (inst.is(spv::OpIgnoreIntersectionKHR, spv::OpTerminateRayKHR)) {
    return entry_point[0] == spv::ExecutionModelAnyHitKHR;
  }
  if (inst.is(spv::OpEmitMeshTasksEXT)) return entry_point[0] == spv::ExecutionModelTaskEXT;
  return entry_point[0] == spv::ExecutionModelFragment ||
         std::string_view(op_info(inst.opcode())->group) == "Non-Uniform";
}

Inst only_entry_point(const Module& module) {
  const Inst first = *module.section(Section::EntryPoints).begin();
  return first.next() ? Inst() : first;
}

}  // namespace morph
