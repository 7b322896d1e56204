#include <algorithm>

#include "ir/annotations.h"
#include "kinds/dead/dead_code.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::replace_dead_opcode {
namespace {

using Step = pb::TransformationReplaceDeadOpcode;

// Gives the instruction's operation as it is.
Checked<Operation> check_old(const State& state, Inst inst) {
  REQUIRE(inst.block(), "no_such_instruction");
  REQUIRE(state.facts.is_dead(inst.block()), "block_is_not_dead");
  REQUIRE(!inst.is(spv::OpExtInst), "wrong_opcode");
  Operation operation = operation_of(inst);
  REQUIRE_OK(check_operation(state, operation));
  const auto suits_any_opcode = [](Inst decoration) { return decoration[1] == spv::DecorationRelaxedPrecision; };
  REQUIRE(std::ranges::all_of(decorations(state.module, inst.id()), suits_any_opcode), "instruction_is_decorated");
  return operation;
}

Refusal check_new(const State& state, Operation operation, spv::Op opcode) {
  REQUIRE(opcode != operation.opcode && opcode != spv::OpExtInst, "wrong_opcode");
  operation.opcode = opcode;
  return check_operation(state, operation);
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst inst = state.module.def(step.instruction_id());
  const Checked<Operation> old = check_old(state, inst);
  REQUIRE_OK(old.refusal);
  REQUIRE_OK(check_new(state, old.plan, to_opcode(step.opcode())));
  return inst;
}

void apply(State& state, const Step& step, const Inst& inst) {
  state.module.rewrite(inst, to_opcode(step.opcode()), inst.operands());
}

void propose(Proposer& p) {
  const Inst inst = any_dead_inst(p, [](Inst one) { return ops::kComputations.has(one.opcode()); });
  const Checked<Operation> old = check_old(p.state, inst);
  for (int tries = 0; tries < 32 && !old.refusal; ++tries) {
    const spv::Op opcode = any_arithmetic_opcode(p.random);
    if (check_new(p.state, old.plan, opcode)) continue;
    Step step;
    step.set_instruction_id(inst.id());
    step.set_opcode(opcode);
    p.submit(step);
    return;
  }
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Gives an arithmetic instruction in a dead block another opcode that takes the same types.",
    .why_safe = "The block never runs.",
    .sentence = "Turns {%instruction_id}, which is dead code, into an {op:opcode}.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "replace_dead_operand",
});

}  // namespace morph::kinds::replace_dead_opcode
