#include "edit/values/new_uses.h"

#include "analysis/operands.h"
#include "edit/values/new_access.h"
#include "ir/annotations.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

Refusal check_may_be_named(const State& state, Inst value, Inst site) {
  REQUIRE(may_gain_uses(value), "value_cannot_gain_uses");
  if (value.is(spv::OpVariable)) return check_pointer_use(state, value, site);
  REQUIRE_SAFE(!state.analyses.traits(value.type()).opaque, "opaque_value_copied");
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
  // SPIR-V keeps a pointer to a texel for atomic operations, though the validator does not.
  REQUIRE_SAFE_SINCE(1, value.type().storage_class() != spv::StorageClassImage, "opaque_value_copied");
  return check_may_be_named(state, value, site);
}

Refusal check_part_access(const State& state, Inst composite, const Words& path, Inst site) {
  REQUIRE_OK(check_new_operand(state, composite, site));
  REQUIRE(composite.type().is_composite(), "not_a_composite_type");
  REQUIRE(state.analyses.traits(composite.type()).is_data(), "type_is_not_data");
  REQUIRE(!path.empty() && path.size() <= kMaxIndices && composite.type().part_at(path), "index_out_of_range");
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
  REQUIRE_OK(check_may_be_named(state, value, site_for(use)));
  REQUIRE_SAFE(!selects_descriptor(use), "operand_selects_descriptor");
  return {};
}

bool can_gain_synonyms(const State& state, Inst value) {
  // A constant can have thousands of uses to search, and the only one with a telling decoration is the workgroup size.
  const bool is_plain = is_constant(value) && !(value.type().lanes() == 3 && value.type().part().is_int());
  return state.facts.can_have_synonyms(value) && (is_plain || decorations(state.module, value.id()).empty());
}

Refusal check_new_synonym(const State& state, Inst value, Inst site) {
  REQUIRE_OK(check_site(site));
  REQUIRE(!state.facts.is_dead(site.block()), "block_is_dead");
  REQUIRE_OK(check_new_operand(state, value, site));
  REQUIRE(can_gain_synonyms(state, value), "value_cannot_have_synonyms");
  return {};
}

void relate_parts(State& state, const Part& a, const Part& b) {
  const auto counts = [&](Inst value) {
    return can_gain_synonyms(state, value) ||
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
