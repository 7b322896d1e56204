#include "edit/values/new_uses.h"
#include "kinds/dead/dead_code.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::replace_dead_operand {
namespace {

using Step = pb::TransformationReplaceDeadOperand;

Checked<Use> check(const State& state, const Step& step) {
  const Use use = find_use(state.module, step.use());
  REQUIRE_OK(check_computed_replacement(state, use));
  REQUIRE(state.facts.is_dead(site_for(use).block()), "block_is_not_dead");
  const Inst value = state.module.def(step.replacement_id());
  REQUIRE(value.type() == state.module.type_of(use.id()), "wrong_type");
  REQUIRE(state.analyses.traits(value.type()).is_data(), "type_is_not_data");
  // Some tools reject an index that is known to be out of range, wherever it is.
  REQUIRE(!is_index(use) || !value.is_global(), "index_would_be_constant");
  REQUIRE_OK(check_replacement(state, use, value));
  return use;
}

void apply(State& state, const Step& step, const Use& use) {
  state.module.set_operand(use.inst(), use.word(), step.replacement_id());
}

// A loop that starts or ends at a huge number only keeps an unroller busy.
bool could_count_a_loop(Use use) {
  const Inst inst = use.inst();
  return inst.def(use.word()).type().is_int() &&
         (inst.is(spv::OpPhi, spv::OpStore) || ops::kIntegerComparisons.has(inst.opcode()));
}

void propose(Proposer& p) {
  const Use use = any_dead_operand(p, [&](Inst value) { return p.state.analyses.traits(value.type()).is_data(); });
  if (!use || !p.has_room(3)) return;
  const Type type = p.module.type_of(use.id());
  if (is_computable(p.state, type) && !could_count_a_loop(use) && p.random.percent(60)) {
    submit_dead_replacement(p, use, need_boundary_constant(p, type));
  } else {
    const auto is_computed = [&](Inst value) { return !value.is_global() && value.id() != use.id(); };
    submit_dead_replacement(p, use, p.value_of_type(site_for(use), type.id(), is_computed).id());
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Replaces an operand in a dead block by a boundary constant, or by any other value of its type.",
    .why_safe = "The block never runs.",
    .sentence = "Replaces {use}, which is dead code, by {%replacement_id}.",
    .propose = propose,
    .weight = 12,
    .follow_ups = "replace_dead_operand replace_dead_opcode",
});

}  // namespace morph::kinds::replace_dead_operand
