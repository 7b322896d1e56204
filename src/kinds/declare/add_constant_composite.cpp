#include "edit/declarations/stages.h"
#include "edit/declarations/variables.h"
#include "kinds/proposer.h"

namespace morph::kinds::add_constant_composite {
namespace {

using Step = pb::TransformationAddConstantComposite;

Checked<> check(const State& state, const Step& step) {
  const Type type = state.module.type(step.type_id());
  const Ids parts = to_words(step.constituent_id());
  REQUIRE(type.is_composite(), "not_a_composite_type");
  REQUIRE_OK(check_material(state, type));
  REQUIRE(!state.analyses.traits(type).specialised, "length_is_specialised");
  REQUIRE(parts.size() == type.part_count() && parts.size() + 3 <= kMaxInstructionWords, "wrong_count");
  for (uint32_t i = 0; i < parts.size(); ++i) {
    const Inst part = state.module.def(parts[i]);
    REQUIRE(is_constant(part) || (part.is(spv::OpUndef) && part.is_global()), "part_not_a_constant");
    REQUIRE(part.type() == type.part(i), "wrong_type");
    REQUIRE_SAFE_SINCE(1, is_usable_in_every_stage(part), "value_cannot_gain_uses");
    REQUIRE_SAFE(step.is_irrelevant() || !part.is(spv::OpUndef), "undefined_part_in_relevant_value");
  }
  return Nothing{};
}

void apply(State& state, const Step& step) {
  state.module.declare(spv::OpConstantComposite, step.type_id(), step.fresh_id(), to_words(step.constituent_id()));
  if (step.is_irrelevant()) state.facts.irrelevant_ids.insert(step.fresh_id());
}

void propose(Proposer& p) { p.need_zero(p.any_material_type().id()); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares a composite constant.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares the constant {%fresh_id} of type {%type_id} from {%constituent_id}{is_irrelevant?, whose "
                "value is irrelevant|}.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_constant_composite
