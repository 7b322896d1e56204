#include "edit/new_calls.h"

#include <algorithm>

#include "analysis/calls.h"
#include "analysis/operands.h"
#include "edit/variables.h"
#include "ir/annotations.h"
#include "ir/builder.h"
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

// Scopes and semantics are told apart by position only, so a semantics of the same value counts too.
bool names_scope(Inst inst, spv::Scope scope) {
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (inst.role(word) == Role::FixedId && index_value(inst.def(word)).value_or(scope) == scope) return true;
  }
  return false;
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

// The entry points that reach `caller` and do not yet reach `callee`.
std::vector<Inst> entry_points_gaining(Function caller, Function callee) {
  std::vector<Inst> gaining = entry_points_reaching(caller);
  if (gaining.empty()) return gaining;
  for (const Inst entry_point : entry_points_reaching(callee)) std::erase(gaining, entry_point);
  return gaining;
}

Refusal check_entry_point_allows(const State& state, Inst entry_point, Function function) {
  for (const Block block : function.blocks()) {
    for (const Inst inst : block.insts()) {
      REQUIRE(entry_point_may_run(entry_point, inst), "instruction_not_allowed_in_stage");
      for (uint32_t word = 0; word < inst.size(); ++word) {
        REQUIRE(!inst.is_id(word) || entry_point_may_use(state, entry_point, inst.def(word)),
                "variable_not_allowed_in_stage");
      }
    }
  }
  return {};
}

Ids listed_variables_used_by(const State& state, Function root) {
  Ids variables;
  for (const Function function : state.analyses.with_callees(root)) {
    for (const Block block : function.blocks()) {
      for (const Inst inst : block.insts()) {
        for (uint32_t word = 0; word < inst.size(); ++word) {
          if (inst.is_id(word) && needs_listing(inst.def(word))) variables.push_back(inst[word]);
        }
      }
    }
  }
  return variables;
}

}  // namespace

Refusal check_stages_allow_variable(const State& state, Function user, Inst value) {
  if (!value.is_global() || !value.type().is_pointer()) return {};
  for (const Inst entry_point : entry_points_reaching(user)) {
    REQUIRE(entry_point_may_use(state, entry_point, value), "variable_not_allowed_in_stage");
  }
  return {};
}

Refusal check_new_call(const State& state, Function caller, Function callee) {
  REQUIRE(!is_entry_point(callee), "callee_is_an_entry_point");
  REQUIRE(!reaches(callee, caller), "call_would_be_recursive");
  for (const Inst entry_point : entry_points_gaining(caller, callee)) {
    for (const Function function : state.analyses.with_callees(callee)) {
      const Refusal refusal = check_entry_point_allows(state, entry_point, function);
      // What the entry point already reaches is allowed in it, even where we cannot tell why.
      if (refusal && !reaches(entry_point.def(1).function(), function)) return refusal;
    }
  }
  return {};
}

void add_call(State& state, Inst site, Id result, Function callee, const Ids& arguments) {
  const Function caller = site.function();
  // Before SPIR-V 1.4 only inputs and outputs are listed, and check_new_call() lets no new one in.
  const bool lists_more =
      state.module.version() >= spirv_version(1, 4) && !entry_points_gaining(caller, callee).empty();
  Words operands = arguments;
  operands.insert(operands.begin(), callee.id());
  Builder(state.module, site).value(spv::OpFunctionCall, callee.inst().type_id(), result, operands);
  for (const Id argument : arguments) list_in_interfaces(state.module, caller, argument);
  if (!lists_more) return;
  for (const Id variable : listed_variables_used_by(state, callee)) list_in_interfaces(state.module, caller, variable);
}

}  // namespace morph
