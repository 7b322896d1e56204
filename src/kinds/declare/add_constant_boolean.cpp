#include "kinds/proposer.h"

namespace morph::kinds::add_constant_boolean {
namespace {

using Step = pb::TransformationAddConstantBoolean;

Checked<> check(const State& state, const Step& /*step*/) {
  REQUIRE(find_bool_type(state.module) != 0, "type_missing");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  const spv::Op opcode = step.is_true() ? spv::OpConstantTrue : spv::OpConstantFalse;
  state.module.declare(opcode, find_bool_type(state.module), step.fresh_id(), {});
  if (step.is_irrelevant()) state.facts.irrelevant_ids.insert(step.fresh_id());
}

void propose(Proposer& p) { p.need_bool(p.random.coin()); }

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Declares true or false.",
    .why_safe = "Nothing uses it yet.",
    .sentence = "Declares {%fresh_id} = {is_true?true|false}{is_irrelevant?, whose value is irrelevant|}.",
    .prepares = true,
    .propose = propose,
    .weight = 1,
});

}  // namespace morph::kinds::add_constant_boolean
