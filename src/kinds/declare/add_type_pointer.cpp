#include <algorithm>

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

Checked<> check(const State& state, const Step& step) {
  const Type base = state.module.type(step.base_type_id());
  REQUIRE(base && !base.is(spv::OpTypeFunction), "not_a_type");
  REQUIRE(allows_storage_class(state.module, step.storage_class()), "storage_class_not_allowed");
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
