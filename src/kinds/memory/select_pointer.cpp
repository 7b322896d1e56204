
#include <utility>

#include "analysis/memory.h"
#include "edit/declarations/variables.h"
#include "edit/values/new_uses.h"
#include "kinds/value_parts/capabilities.h"
#include "kinds/value_parts/known_values.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::select_pointer {
namespace {

using Step = pb::TransformationSelectPointer;

bool is_access(Use use) {
  const Inst inst = use.inst();
  return use.word() == 0 && (inst.is(spv::OpLoad, spv::OpStore) || ops::kAtomics.has(inst.opcode()));
}

bool leads_into_matrix(Inst pointer) {
  for (int links = 0; links < kMaxPointerLinks && base_pointer(pointer); ++links, pointer = base_pointer(pointer)) {
    if (pointer.is(spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain)) return true;
    Type type = pointer.def(0).type().pointee();
    for (uint32_t word = 1; word < pointer.size(); ++word) {
      if (type.is_matrix()) return true;
      type = type.part(index_value(pointer.def(word)).value_or(0));
    }
  }
  return false;
}

Refusal check_pointer(const State& state, Inst pointer) {
  const spv::StorageClass storage = pointer.type().storage_class();
  const Type pointee = pointer.type().pointee();
  const Inst root = root_pointer(pointer);
  const Type whole = root.type().pointee();
  REQUIRE(storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassWorkgroup,
          "storage_class_not_allowed");
  REQUIRE((pointee.is_scalar() || pointee.is_vector()) && state.analyses.traits(pointee).is_data(), "wrong_type");
  REQUIRE(root.is(spv::OpVariable) && !leads_into_matrix(pointer), "pointer_cannot_be_variable");
  REQUIRE(storage != spv::StorageClassWorkgroup || !state.analyses.traits(whole).interface,
          "type_is_an_interface_block");
  REQUIRE_SAFE(storage == spv::StorageClassWorkgroup || whole.is_struct(), "array_of_descriptors");
  // Neither a compiler nor a later step need follow a select to the variable.
  for (const spv::Decoration which : {spv::DecorationCoherent, spv::DecorationVolatile, spv::DecorationNonWritable,
                                      spv::DecorationNonReadable, spv::DecorationRelaxedPrecision}) {
    REQUIRE_SAFE(!has_memory_decoration(pointer, which), "memory_decoration_lost");
  }
  return {};
}

spv::Capability capability_for(Inst pointer, Inst other) {
  const bool one_buffer =
      pointer.type().storage_class() == spv::StorageClassStorageBuffer && root_pointer(pointer) == root_pointer(other);
  return one_buffer ? spv::CapabilityVariablePointersStorageBuffer : spv::CapabilityVariablePointers;
}

Checked<Use> check(const State& state, const Step& step) {
  const Use use = find_use(state.module, step.use());
  REQUIRE_OK(check_computed_replacement(state, use));
  REQUIRE(is_access(use), "wrong_opcode");
  const Inst pointer = state.module.def(use.id());
  const Inst other = state.module.def(step.other_pointer_id());
  const Inst condition = state.module.def(step.condition_id());
  REQUIRE(other.type() == pointer.type(), "wrong_type");
  REQUIRE_OK(check_pointer(state, pointer));
  REQUIRE_OK(check_pointer(state, other));
  REQUIRE(state.module.has_capability(capability_for(pointer, other)), "missing_capability");
  REQUIRE_OK(check_new_operand(state, other, use.inst()));
  REQUIRE_OK(check_new_operand(state, condition, use.inst()));
  REQUIRE(known_truth(state, condition), "condition_is_not_known");
  return use;
}

void apply(State& state, const Step& step, const Use& use) {
  Module& module = state.module;
  Words operands = {step.condition_id(), use.id(), step.other_pointer_id()};
  if (known_truth(state, module.def(step.condition_id())) == false) std::swap(operands[1], operands[2]);
  Builder(module, use.inst()).value(spv::OpSelect, module.def(use.id()).type_id(), step.fresh_id(), operands);
  module.set_operand(use.inst(), use.word(), step.fresh_id());
  list_in_interfaces(module, use.inst().function(), step.other_pointer_id());
}

void propose(Proposer& p) {
  const Inst access = p.any_inst({spv::OpLoad, spv::OpStore, spv::OpAtomicIAdd, spv::OpAtomicUMax},
                                 [&](Inst inst) { return !check_pointer(p.state, inst.def(0)); });
  if (!access || !p.has_room(4)) return;
  const Inst pointer = access.def(0);
  Inst other = p.value_of_type(access, pointer.type_id(),
                               [&](Inst found) { return found != pointer && !check_pointer(p.state, found); });
  if (!other) other = pointer;
  if (!need_capability(p, capability_for(pointer, other))) return;
  Step step;
  step.set_other_pointer_id(other.id());
  step.set_condition_id(any_known_condition(p, access));
  *step.mutable_use() = describe(Use(access, 0));
  step.set_fresh_id(p.fresh());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Makes an access to a storage buffer or to workgroup memory go through a select of two pointers.",
    .why_safe = "The condition is known to pick the pointer that was there.",
    .sentence = "Replaces {use} by {%fresh_id}, a select between it and {%other_pointer_id} on {%condition_id}.",
    .propose = propose,
    .weight = 5,
    .follow_ups = "replace_boolean_constant_with_constant_binary add_opaque_predicate",
});

}  // namespace morph::kinds::select_pointer
