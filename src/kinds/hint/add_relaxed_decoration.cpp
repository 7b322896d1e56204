#include "kinds/hint/decorating.h"
#include "kinds/proposer.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::add_relaxed_decoration {
namespace {

using Step = pb::TransformationAddRelaxedDecoration;

bool is_numeric(Inst inst) {
  return (ops::kLaneSelections | ops::kNumberConversions | ops::kArithmetic | ops::kBitOps | ops::kAtomics)
             .has(inst.opcode()) ||
         inst.is(spv::OpTranspose);
}

Checked<> check(const State& state, const Step& step) {
  const Inst inst = state.module.def(step.result_id());
  REQUIRE(is_numeric(inst), "wrong_opcode");
  REQUIRE(state.facts.is_dead(inst.block()), "block_is_not_dead");
  REQUIRE_OK(check_new_decoration(state, step.result_id(), spv::DecorationRelaxedPrecision));
  REQUIRE_SAFE(inst.type().width() == 32, "precision_is_for_32_bits");
  return Nothing{};
}

void apply(State& state, const Step& step) {
  decorate_once(state.module, step.result_id(), spv::DecorationRelaxedPrecision);
}

void propose(Proposer& p) {
  Inst chosen;
  uint32_t seen = 0;
  for (const Inst inst : p.any_dead_block().insts()) {
    if (is_numeric(inst) && p.random.below(++seen) == 0) chosen = inst;
    if (seen == 8) break;
  }
  Step step;
  step.set_result_id(chosen.id());
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Lets an instruction in a dead block work at low precision.",
    .why_safe = "It never runs.",
    .sentence = "Decorates {%result_id} with RelaxedPrecision.",
    .propose = propose,
    .weight = 4,
});

}  // namespace morph::kinds::add_relaxed_decoration
