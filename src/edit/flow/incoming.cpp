#include "edit/flow/incoming.h"

#include <algorithm>

#include "edit/flow/phis.h"
#include "edit/values/new_uses.h"
#include "ir/annotations.h"

namespace morph {

Refusal check_incoming(const State& state, Type type, Id value, Block from) {
  const Inst def = state.module.def(value);
  REQUIRE(is_value(def), "not_a_value");
  REQUIRE(def.type() == type, "wrong_type");
  REQUIRE(can_be_merged(state, type), "type_cannot_be_merged");
  return check_new_operand(state, def, from.terminator());
}

Refusal check_reading_past(const State& state, Inst phi, Block predecessor) {
  if (state.facts.is_dead(predecessor)) return {};
  const Module& module = state.module;
  const Id value = incoming_value(phi, predecessor.id());
  // The phi's readers rely on seeing one value, but each use of an irrelevant id can be replaced on its own.
  const bool is_loose = state.facts.irrelevant_ids.contains(value) || module.def(value).is(spv::OpUndef);
  const auto is_read = [](Use use) { return !is_annotation(use); };
  // A fact about the phi counts as a reader.
  const bool has_one_reader =
      std::ranges::count_if(module.uses(phi.id()), is_read) < 2 && !state.facts.synonyms.mentions(phi.id());
  REQUIRE_SAFE(!is_loose || state.facts.is_irrelevant(phi) || has_one_reader, "irrelevant_value_read_twice");
  return {};
}

bool phi_can_stand_for(const State& state, Inst inst) {
  // In a shader, a conversion with a rounding mode has to go straight to a store.
  return can_be_merged(state, inst.type()) && !decoration(state.module, inst.id(), spv::DecorationFPRoundingMode);
}

bool has_only_known_uses(Inst def) {
  return std::ranges::all_of(def.module().uses(def.id()), [](Use use) {
    return is_annotation(use) || (use.inst().block() && use.inst().is_id(use.word()));
  });
}

}  // namespace morph
