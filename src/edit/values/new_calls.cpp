#include "edit/values/new_calls.h"

#include <algorithm>

#include "analysis/calls.h"
#include "edit/declarations/stages.h"
#include "edit/declarations/variables.h"
#include "ir/builder.h"

namespace morph {
namespace {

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
      REQUIRE(entry_point_may_run(state, entry_point, inst), "instruction_not_allowed_in_stage");
      for (uint32_t word = 0; word < inst.size(); ++word) {
        if (inst.is_id(word)) REQUIRE_OK(check_entry_point_may_use(state, entry_point, inst.def(word)));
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
    REQUIRE_OK(check_entry_point_may_use(state, entry_point, value));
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
