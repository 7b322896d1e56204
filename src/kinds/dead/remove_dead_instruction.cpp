#include <algorithm>

#include "ir/annotations.h"
#include "kinds/dead/dead_code.h"

namespace morph::kinds::remove_dead_instruction {
namespace {

using Step = pb::TransformationRemoveDeadInstruction;

Refusal check_removable(const State& state, Inst inst) {
  REQUIRE(inst.is(spv::OpStore, spv::OpCopyMemory, spv::OpAtomicStore, spv::OpImageWrite, spv::OpFunctionCall),
          "wrong_opcode");
  REQUIRE(state.facts.is_dead(inst.block()), "block_is_not_dead");
  REQUIRE(inst.id() == 0 || std::ranges::all_of(state.module.uses(inst.id()), is_annotation), "result_is_used");
  return {};
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst inst = find_inst(state.module, step.instruction());
  REQUIRE(inst, "no_such_instruction");
  REQUIRE_OK(check_removable(state, inst));
  return inst;
}

void apply(State& state, const Step& /*step*/, const Inst& inst) { state.module.erase(inst); }

void propose(Proposer& p) {
  const Inst inst = any_dead_inst(p, [&](Inst one) { return !check_removable(p.state, one); });
  if (!inst) return;
  Step step;
  *step.mutable_instruction() = describe(inst);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Removes a store or a call from a dead block.",
    .why_safe = "The block never runs.",
    .sentence = "Removes {instruction}, which is dead code.",
    .propose = propose,
    .weight = 5,
});

}  // namespace morph::kinds::remove_dead_instruction
