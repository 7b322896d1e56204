#include "kinds/function/arguments.h"

#include <algorithm>

#include "analysis/calls.h"
#include "edit/declarations/signature.h"
#include "edit/values/definedness.h"

namespace morph {
namespace {

Id new_irrelevant_variable(Proposer& p, Type pointer, Function function) {
  const bool is_local = pointer.storage_class() == spv::StorageClassFunction;
  if (!is_local && pointer.storage_class() != spv::StorageClassPrivate) return 0;
  const Id initialiser = p.need_zero(pointer.pointee().id());
  if (initialiser == 0) return 0;
  const Id id = p.fresh();
  const auto declare = [&](auto& step) {
    step.set_fresh_id(id);
    step.set_type_id(pointer.id());
    step.set_initializer_id(initialiser);
    step.set_value_is_irrelevant(true);
    return p.submit(step) ? id : 0;
  };
  if (is_local) {
    pb::TransformationAddLocalVariable step;
    step.set_function_id(function.id());
    return declare(step);
  }
  pb::TransformationAddGlobalVariable step;
  step.set_storage_class(spv::StorageClassPrivate);
  return declare(step);
}

}  // namespace

Refusal check_irrelevant_argument(const State& state, Inst argument, Inst site, const Ids& others) {
  if (state.facts.is_dead(site.block())) return {};
  if (!argument.type().is_pointer()) {
    REQUIRE_SAFE(is_surely_defined(state, argument), "value_may_be_undefined");
    return {};
  }
  REQUIRE_SAFE(state.facts.irrelevant_pointees.contains(argument.id()), "pointee_is_relevant");
  REQUIRE_SAFE(argument.type().storage_class() != spv::StorageClassWorkgroup, "memory_is_shared");
  REQUIRE_SAFE(!argument.is(spv::OpVariable) || argument.size() == 2, "memory_is_uninitialised");
  REQUIRE_SAFE(std::ranges::count(others, argument.id()) == 0, "pointer_arguments_alias");
  return {};
}

Id need_irrelevant_argument(Proposer& p, Type type, Inst site, const Ids& others) {
  if (p.random.percent(85)) {
    const Inst found = p.value_of_type(site, type.id(), [&](Inst value) {
      return !check_argument(p.state, value, type, site) && !check_irrelevant_argument(p.state, value, site, others);
    });
    if (found) return found.id();
  }
  if (type.is_pointer()) return new_irrelevant_variable(p, type, site.function());
  return p.need_zero(type.id(), Relevance::Irrelevant);
}

Function any_changeable_function(Proposer& p) {
  const Function called = p.any_inst({spv::OpFunctionCall}).def(0).function();
  const Function function = called && p.random.percent(80) ? called : p.any_function();
  return has_fixed_signature(function) ? Function() : function;
}

}  // namespace morph
