#include <algorithm>

#include "ir/annotations.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_type_pointer {
namespace {

using Step = pb::TransformationAddTypePointer;

bool allows_storage_class(const Module& module, Word storage_class) {
  switch (storage_class) {
    case spv::StorageClassFunction:
    case spv::StorageClassWorkgroup:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassInput:
      return true;
    case spv::StorageClassPrivate:
    case spv::StorageClassUniform:
    case spv::StorageClassOutput:
    case spv::StorageClassPushConstant:
      return !module.has_capability(spv::CapabilityKernel);
    default:
      // The rest depend on capabilities, extensions and the environment, which a pointer already there has passed.
      return std::ranges::any_of(module.section(Section::Globals),
                                 [&](Inst inst) { return inst.is(spv::OpTypePointer) && inst[0] == storage_class; });
  }
}

// A built-in struct may only be reached through the storage class that it is declared in.
bool leads_to_built_in(Type type) {
  while (type.is_pointer() || type.is_array()) {
    if (type.storage_class() == spv::StorageClassPhysicalStorageBuffer) return false;
    type = type.is_pointer() ? type.pointee() : type.part();
  }
  return type.is_struct() && member_decoration(type.module(), type.id(), 0, spv::DecorationBuiltIn);
}

Checked<> check(const State& state, const Step& step) {
  const Type base = state.module.type(step.base_type_id());
  REQUIRE(base && !base.is(spv::OpTypeFunction), "not_a_type");
  REQUIRE(allows_storage_class(state.module, step.storage_class()), "storage_class_not_allowed");
  REQUIRE(!leads_to_built_in(base) || find_pointer_type(state.module, step.storage_class(), base.id()) != 0,
          "type_is_an_interface_block");
  if (step.storage_class() == spv::StorageClassPhysicalStorageBuffer) {
    const TypeTraits traits = state.analyses.traits(base);
    REQUIRE(!traits.opaque && !traits.has_bool && (traits.explicit_layout || base.is_number() || base.is_vector()),
            "type_lacks_explicit_layout");
  }
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpTypePointer, 0, step.fresh_id(), {step.storage_class(), step.base_type_id()});
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a pointer type.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id}, a {StorageClass:storage_class} pointer to {%base_type_id}.",
    .prepares = true,
});

}  // namespace morph::kinds::add_type_pointer
