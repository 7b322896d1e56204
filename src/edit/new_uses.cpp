#include "edit/new_uses.h"

#include <algorithm>

#include "analysis/calls.h"
#include "analysis/operands.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

// A first use can bring a variable into an entry point's interface, or into a stage that lacks its storage class.
bool may_name_global(const Module& module, Inst variable, Function function) {
  constexpr int kMostUsesSearched = 64;
  int searched = 0;
  for (const Use use : module.uses(variable.id())) {
    if (use.inst().function() == function && !is_debug_info(use.inst())) return true;
    if (++searched == kMostUsesSearched) break;
  }
  return false;
}

Refusal check_may_be_named(const State& state, Inst value, Function function) {
  REQUIRE(may_gain_uses(value), "value_cannot_gain_uses");
  const Type type = value.type();
  REQUIRE_SAFE(type.is_pointer() || !state.analyses.traits(type).opaque, "opaque_value_copied");
  if (!value.is_global() || !value.is(spv::OpVariable)) return {};
  const spv::StorageClass storage = type.storage_class();
  const bool one_entry_point = !(*state.module.section(Section::EntryPoints).begin()).next();
  const bool unrestricted = storage == spv::StorageClassPrivate || storage == spv::StorageClassUniform ||
                            (one_entry_point && storage != spv::StorageClassPushConstant &&
                             std::ranges::any_of(state.module.uses(value.id()), [](Use use) {
                               return use.inst().block() && !is_debug_info(use.inst());
                             }));
  REQUIRE(unrestricted || may_name_global(state.module, value, function), "variable_not_for_this_function");
  return {};
}

}  // namespace

Refusal check_site(Inst site) {
  REQUIRE(site, "no_such_instruction");
  REQUIRE(can_insert_before(site), "cannot_insert_here");
  return {};
}

Refusal check_new_operand(const State& state, Inst value, Inst site) {
  REQUIRE(is_value(value), "not_a_value");
  REQUIRE(state.analyses.available_before(value, site), "value_not_available");
  return check_may_be_named(state, value, site.function());
}

Refusal check_new_access(const State& state, Inst composite, const Words& path, Inst site) {
  constexpr size_t kMostIndices = 255;
  REQUIRE_OK(check_new_operand(state, composite, site));
  REQUIRE(composite.type().is_composite(), "not_a_composite_type");
  REQUIRE(state.analyses.traits(composite.type()).is_data(), "type_is_not_data");
  REQUIRE(!path.empty() && path.size() <= kMostIndices && composite.type().part_at(path), "index_out_of_range");
  return {};
}

Refusal check_computed_replacement(const State& state, Use use) {
  REQUIRE(use, "no_such_use");
  REQUIRE(may_replace(use), "operand_is_fixed");
  REQUIRE_SAFE(!selects_descriptor(use), "operand_selects_descriptor");
  return {};
}

Refusal check_replacement(const State& state, Use use, Inst value) {
  REQUIRE(use, "no_such_use");
  REQUIRE(is_value(value), "not_a_value");
  REQUIRE(may_replace_with(use, value), "value_does_not_fit_operand");
  REQUIRE(state.analyses.available_at(value, use), "value_not_available");
  REQUIRE_OK(check_may_be_named(state, value, use.inst().function()));
  REQUIRE_SAFE(!selects_descriptor(use), "operand_selects_descriptor");
  return {};
}

void relate_parts(State& state, const Part& a, const Part& b) {
  const auto counts = [&](Inst value) {
    return state.facts.can_have_synonyms(value) ||
           (state.lenient && value.is(spv::OpUndef) && !state.facts.is_irrelevant(value));
  };
  if (counts(state.module.def(a.id)) && counts(state.module.def(b.id))) state.facts.synonyms.add(state.module, a, b);
}

Inst site_for(Use use) {
  const Inst user = use.inst();
  const Inst site = user.is(spv::OpPhi) ? user.def(use.word() + 1).block().terminator() : user;
  return is_merge(site.previous()) ? site.previous() : site;
}

}  // namespace morph
