#include "edit/stages.h"

#include <algorithm>

#include "analysis/operands.h"
#include "edit/variables.h"
#include "ir/annotations.h"
#include "ir/constants.h"

namespace morph {
namespace {

bool stage_has_workgroups(Inst entry_point) {
  const Word model = entry_point[0];
  return model == spv::ExecutionModelGLCompute || model == spv::ExecutionModelKernel ||
         model == spv::ExecutionModelTaskNV || model == spv::ExecutionModelMeshNV ||
         model == spv::ExecutionModelTaskEXT || model == spv::ExecutionModelMeshEXT;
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

}  // namespace

bool entry_point_may_use(const State& state, Inst entry_point, Inst value) {
  if (!value.is_global() || !is_value(value)) return true;
  // Among constants, only the workgroup size is bound to some stages.
  if (!value.type().is_pointer()) return may_gain_uses(value) || stage_has_workgroups(entry_point);
  if (is_listed(entry_point, value.id())) return true;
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

bool entry_point_may_run(Inst entry_point, Inst inst) {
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
