#include "kinds/value_parts/scratch.h"

#include <algorithm>

#include "analysis/calls.h"
#include "edit/declarations/variables.h"
#include "edit/values/new_uses.h"
#include "edit/values/precision.h"
#include "edit/values/purity.h"
#include "kinds/value_parts/memory_choices.h"

namespace morph::kinds {

Refusal check_scratch(const State& state, const Scratch& scratch) {
  const Module& module = state.module;
  REQUIRE_OK(check_site(scratch.site));
  const bool is_local = scratch.storage_class == spv::StorageClassFunction;
  REQUIRE(is_local || scratch.storage_class == spv::StorageClassPrivate, "storage_class_not_allowed");
  REQUIRE_OK(check_material(state, module.type(scratch.pointee)));
  REQUIRE(find_pointer_type(module, scratch.storage_class, scratch.pointee) != 0, "missing_type");
  REQUIRE(is_initialiser_for(module, scratch.initialiser, module.type(scratch.pointee)), "wrong_initialiser");
  REQUIRE_SAFE(is_local || !is_promised_pure(scratch.site.function()), "function_promises_purity");
  return {};
}

Refusal check_carrier(const State& state, const Scratch& scratch) {
  REQUIRE_OK(check_scratch(state, scratch));
  // Once this code has been inlined elsewhere, a call between the store and the load could reach the copy.
  const auto is_livesafe = [&](Function function) { return state.facts.is_livesafe(function); };
  REQUIRE_SAFE(scratch.storage_class == spv::StorageClassFunction ||
                   std::ranges::none_of(with_callers(scratch.site.function()), is_livesafe),
               "global_may_be_overwritten");
  return {};
}

Refusal check_keeps_precision(const State& state, Inst value) {
  REQUIRE_SAFE_SINCE(1, state.facts.is_irrelevant(value) || !has_relaxed_member(value.type()), "precision_is_relaxed");
  return {};
}

void declare_scratch(State& state, const Scratch& scratch, Id id) {
  const Id type = find_pointer_type(state.module, scratch.storage_class, scratch.pointee);
  if (scratch.storage_class == spv::StorageClassFunction) {
    declare_local(state.module, scratch.site.function(), type, id, scratch.initialiser);
  } else {
    declare_global(state.module, type, id, scratch.initialiser);
  }
}

Scratch prepare_scratch(Proposer& p, Inst site, Type type) {
  const bool global = has_room_in_interfaces(p.module) && p.random.percent(35) &&
                      p.module.has_capability(spv::CapabilityShader) && !p.facts.is_livesafe(site.function());
  const Word storage_class = global ? spv::StorageClassPrivate : spv::StorageClassFunction;
  const bool has_type = p.need_pointer_type(storage_class, type.id()) != 0;
  return {site, type.id(), storage_class, has_type ? p.need_zero(type.id()) : 0};
}

}  // namespace morph::kinds
