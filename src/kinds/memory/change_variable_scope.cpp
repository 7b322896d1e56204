#include <algorithm>

#include "analysis/calls.h"
#include "edit/declarations/variables.h"
#include "ir/annotations.h"
#include "ir/builder.h"
#include "kinds/memory/variable_uses.h"
#include "kinds/value_parts/memory_choices.h"
#include "kinds/value_parts/scratch.h"

namespace morph::kinds::change_variable_scope {
namespace {

using Step = pb::TransformationChangeVariableScope;

struct Plan {
  // The variable, and then every pointer that is made from it.
  std::vector<Inst> pointers;
  // Of the variable in its new place, or 0.
  Id initialiser = 0;
};

Word other_class(Inst variable) { return variable.is_global() ? spv::StorageClassFunction : spv::StorageClassPrivate; }

Id other_type(Inst pointer, Word storage_class) {
  return find_pointer_type(pointer.module(), storage_class, pointer.type().pointee().id());
}

// Whether one invocation enters the function at most once.
bool runs_once(const State& state, Function function) {
  constexpr int kDeepestCalls = 8;
  for (int depth = 0; depth < kDeepestCalls; ++depth) {
    std::vector<Inst> calls = calls_to(function);
    std::erase_if(calls, [&](Inst call) { return state.facts.is_dead(call.block()); });
    if (decoration(state.module, function.id(), spv::DecorationLinkageAttributes)) return false;
    if (calls.empty()) return true;
    const Block block = calls.front().block();
    if (calls.size() > 1 || is_entry_point(function) || block.is_loop_header() ||
        state.analyses.flow(block).enclosing_loop(block)) {
      return false;
    }
    function = block.function();
  }
  return false;
}

// Whether a store to the whole variable comes before everything else that uses it.
bool is_written_first(const State& state, Inst variable) {
  const std::vector<Use> uses = plain_pointer_uses(variable).plan;
  return std::ranges::any_of(uses, [&](Use store) {
    return store.inst().is(spv::OpStore) && std::ranges::all_of(uses, [&](Use use) {
             return use == store || state.analyses.available_before(store.inst(), use.inst());
           });
  });
}

// Everything that does not depend on declarations.
Checked<Plan> find_movable(const State& state, Inst variable, Function function) {
  constexpr size_t kMostPointers = 256;
  REQUIRE_OK(check_own_variable(state, variable));
  REQUIRE(function.entry() && (variable.is_global() || variable.function() == function), "no_such_function");
  REQUIRE(state.module.has_capability(spv::CapabilityShader), "storage_class_not_allowed");
  for (const Inst decorate : decorations(state.module, variable.id())) {
    REQUIRE(decorate[1] == spv::DecorationRelaxedPrecision, "variable_is_decorated");
  }
  Plan plan{{variable}, variable[1]};
  for (size_t next = 0; next < plan.pointers.size(); ++next) {
    const Checked<std::vector<Use>> uses = plain_pointer_uses(plan.pointers[next]);
    REQUIRE_OK(uses.refusal);
    for (const Use use : uses.plan) {
      const Inst user = use.inst();
      REQUIRE(user.function() == function, "not_in_one_function");
      if (user.type().is_pointer()) plan.pointers.push_back(user);
    }
    REQUIRE(plan.pointers.size() <= kMostPointers, "too_many_uses");
  }
  REQUIRE_SAFE(!variable.is_global() || runs_once(state, function) || is_written_first(state, variable),
               "value_outlives_the_call");
  return plan;
}

Checked<Plan> check(const State& state, const Step& step) {
  const Inst variable = state.module.def(step.variable_id());
  const Function function = state.module.function(step.function_id());
  Checked<Plan> found = find_movable(state, variable, function);
  REQUIRE_OK(found.refusal);
  Plan& plan = found.plan;
  for (const Inst pointer : plan.pointers) REQUIRE(other_type(pointer, other_class(variable)) != 0, "missing_type");
  if (variable.is_global()) return found;
  const Type pointee = variable.type().pointee();
  if (plan.initialiser == 0) plan.initialiser = find_zero(state, pointee);
  REQUIRE_OK(
      check_carrier(state, {site_after_variables(function), pointee.id(), spv::StorageClassPrivate, plan.initialiser}));
  return found;
}

void apply(State& state, const Step& step, const Plan& plan) {
  Module& module = state.module;
  const Inst variable = plan.pointers.front();
  const Function function = module.function(step.function_id());
  const Word storage_class = other_class(variable);
  for (const Inst pointer : plan.pointers) module.set_type(pointer, other_type(pointer, storage_class));
  if (variable.is_global()) {
    remove_from_interfaces(module, variable.id());
    module.move(variable, Position::start_of(function.entry()));
    module.set_operand(variable, 0, storage_class);
    return;
  }
  if (variable.size() > 1 && !runs_once(state, function)) {
    Builder(module, site_after_variables(function)).store(variable.id(), plan.initialiser);
  }
  module.move(variable, Position::end_of(Section::Globals));
  module.rewrite(variable, spv::OpVariable, {storage_class, plan.initialiser});
  list_in_interfaces(module, function, variable.id());
}

void propose(Proposer& p) {
  // Most variables are local.
  const bool wants_global = p.random.percent(40);
  const Inst variable = any_used_variable(p, [&](Inst found) { return found.is_global() == wants_global; });
  if (!variable || !p.has_room(8)) return;
  const Function function = p.any_use(variable.id()).inst().function();
  const Checked<Plan> found = find_movable(p.state, variable, function);
  if (found.refusal) return;
  if (!variable.is_global()) {
    if (!has_room_in_interfaces(p.module) || p.facts.is_livesafe(function)) return;
    if (variable.size() == 1) p.need_zero(variable.type().pointee().id());
  }
  for (const Inst pointer : found.plan.pointers) {
    p.need_pointer_type(other_class(variable), pointer.type().pointee().id());
  }
  Step step;
  step.set_variable_id(variable.id());
  step.set_function_id(function.id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Makes a local variable private, or a private variable that one function uses local.",
    .why_safe = "No call of the function sees what an earlier call left in the variable.",
    .sentence = "Moves the variable {%variable_id} into or out of function {%function_id}.",
    .propose = propose,
    .weight = 7,
    .follow_ups = "outline_function inline_function split_variable join_variables",
});

}  // namespace morph::kinds::change_variable_scope
