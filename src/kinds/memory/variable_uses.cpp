#include "kinds/memory/variable_uses.h"

#include "analysis/operands.h"
#include "edit/declarations/variables.h"
#include "ir/annotations.h"
#include "kinds/value_parts/memory_choices.h"

namespace morph::kinds {

Refusal check_own_variable(const State& state, Inst variable) {
  REQUIRE(variable.is(spv::OpVariable), "not_a_variable");
  REQUIRE(variable[0] == spv::StorageClassFunction || variable[0] == spv::StorageClassPrivate,
          "storage_class_not_allowed");
  const Type pointee = variable.type().pointee();
  REQUIRE_OK(check_material(state, pointee));
  REQUIRE(variable.size() == 1 || is_initialiser_for(state.module, variable[1], pointee), "wrong_initialiser");
  return {};
}

Refusal check_reshaping(const State& state, Inst variable) {
  REQUIRE_OK(check_own_variable(state, variable));
  REQUIRE(decorations(state.module, variable.id()).empty(), "variable_is_decorated");
  // A pointer to one part can then lead to its neighbours, and accesses state their alignment.
  REQUIRE_SAFE(!state.module.has_capability(spv::CapabilityAddresses), "addresses_are_visible");
  return {};
}

Checked<std::vector<Use>> plain_pointer_uses(Inst pointer) {
  // It bounds the work of a check.
  constexpr size_t kMostUses = 128;
  std::vector<Use> found;
  for (const Use use : pointer.module().uses(pointer.id())) {
    if (is_annotation(use) || use.inst().is(spv::OpEntryPoint)) continue;
    REQUIRE(may_replace(use) && !(use.inst().is(spv::OpStore) && use.word() != 0), "pointer_escapes");
    REQUIRE(found.size() < kMostUses, "too_many_uses");
    found.push_back(use);
  }
  return found;
}

Inst any_used_variable(Proposer& p, const Sampler::Filter& accept) {
  const Inst access = p.any_inst({spv::OpLoad, spv::OpStore}, [&](Inst inst) {
    const Inst root = root_pointer(inst.def(0));
    return root.is(spv::OpVariable) && (!root.is_global() || root[0] == spv::StorageClassPrivate) && accept(root) &&
           is_modest_material(p.state, root.type().pointee());
  });
  return root_pointer(access.def(0));
}

}  // namespace morph::kinds
