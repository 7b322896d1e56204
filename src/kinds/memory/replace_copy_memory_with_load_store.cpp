#include "edit/values/new_access.h"
#include "kinds/proposer.h"

namespace morph::kinds::replace_copy_memory_with_load_store {
namespace {

using Step = pb::TransformationReplaceCopyMemoryWithLoadStore;

Checked<Inst> check(const State& state, const Step& step) {
  const Inst copy = find_inst(state.module, step.copy_memory_instruction_descriptor());
  REQUIRE(copy, "no_such_instruction");
  REQUIRE(copy.is(spv::OpCopyMemory), "wrong_opcode");
  REQUIRE(memory_operands_of(copy), "unknown_memory_operands");
  const std::vector<MemoryAccess> accesses = accesses_of(copy);
  REQUIRE_OK(check_copy_form(state, accesses[0], accesses[1]));
  return copy;
}

void apply(State& state, const Step& step, const Inst& copy) {
  const std::vector<MemoryAccess> accesses = accesses_of(copy);
  emit_load(state.module, copy, step.fresh_id(), accesses[1].pointer, accesses[1].operands);
  Words operands = {copy[0], step.fresh_id()};
  accesses[0].operands.append_unless_hints(operands);
  state.module.rewrite(copy, spv::OpStore, operands);
}

void propose(Proposer& p) {
  const Inst copy = p.any_inst({spv::OpCopyMemory});
  if (!copy) return;
  Step step;
  step.set_fresh_id(p.fresh());
  *step.mutable_copy_memory_instruction_descriptor() = describe(copy);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Replaces an OpCopyMemory with a load and a store.",
    .why_safe = "That is what the copy does.",
    .sentence = "Replaces {copy_memory_instruction_descriptor} with a load of {%fresh_id} and a store.",
    .propose = propose,
    .weight = 4,
    .follow_ups = "move_instruction_down push_id_through_variable",
});

}  // namespace morph::kinds::replace_copy_memory_with_load_store
