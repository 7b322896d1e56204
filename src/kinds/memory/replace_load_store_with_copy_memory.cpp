#include "edit/values/new_access.h"
#include "edit/values/reordering.h"
#include "kinds/proposer.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::replace_load_store_with_copy_memory {
namespace {

using Step = pb::TransformationReplaceLoadStoreWithCopyMemory;

// Logs rely on exactly these instructions making the step not apply. may_pass() has the last word on safety.
bool ends_search(Inst inst, spv::StorageClass source) {
  if (inst.is(spv::OpControlBarrier, spv::OpMemoryBarrier, spv::OpMemoryNamedBarrier)) {
    return source == spv::StorageClassWorkgroup || source == spv::StorageClassStorageBuffer;
  }
  return inst.is(spv::OpStore, spv::OpCopyMemory, spv::OpCopyMemorySized, spv::OpAtomicStore) ||
         ops::kAtomicUpdates.has(inst.opcode());
}

Words kept_operands(Inst access) {
  Words words;
  accesses_of(access).front().operands.append_unless_hints(words);
  return words;
}

Checked<Inst> check(const State& state, const Step& step) {
  const Inst load = find_inst(state.module, step.load_instruction_descriptor());
  const Inst store = find_inst(state.module, step.store_instruction_descriptor());
  REQUIRE(load && store, "no_such_instruction");
  REQUIRE(load.is(spv::OpLoad) && store.is(spv::OpStore), "wrong_opcode");
  REQUIRE(store[1] == load.id() && load.block() == store.block() && load.precedes(store), "store_does_not_follow_load");
  REQUIRE(memory_operands_of(load) && memory_operands_of(store), "unknown_memory_operands");
  REQUIRE(kept_operands(load) == kept_operands(store), "memory_operands_differ");
  const MemoryAccess source = accesses_of(load).front();
  REQUIRE_OK(check_copy_form(state, accesses_of(store).front(), source));

  bool passes = true;
  for (Inst inst = load.next(); inst != store; inst = inst.next()) {
    REQUIRE(!ends_search(inst, source.pointer.type().storage_class()), "memory_may_change");
    passes = passes && may_pass(state, load, inst);
  }
  if (state.facts.is_dead(load.block())) return store;
  REQUIRE_SAFE(passes, "memory_may_change");
  // The load stays, so the memory is read twice. Later steps may write irrelevant memory between the two.
  REQUIRE_SAFE(!is_ordered(source), "access_is_volatile");
  REQUIRE_SAFE(!points_into_irrelevant(state, source.pointer) || points_into_irrelevant(state, store.def(0)),
               "irrelevant_memory_is_read_twice");
  return store;
}

void apply(State& state, const Step& /*step*/, const Inst& store) {
  Words operands = {store[0], store.def(1)[0]};
  accesses_of(store).front().operands.append_unless_hints(operands);
  state.module.rewrite(store, spv::OpCopyMemory, operands);
}

void propose(Proposer& p) {
  const Inst store = p.any_inst(
      {spv::OpStore}, [](Inst inst) { return inst.def(1).is(spv::OpLoad) && inst.def(1).block() == inst.block(); });
  if (!store) return;
  Step step;
  *step.mutable_load_instruction_descriptor() = describe(store.def(1));
  *step.mutable_store_instruction_descriptor() = describe(store);
  p.submit(step);
}

}  // namespace

extern constexpr Kind kKind = define_kind<check, apply>({
    .summary = "Replaces the store of a loaded value with an OpCopyMemory.",
    .why_safe = "Nothing changes the source between the load and the store.",
    .sentence = "Replaces {store_instruction_descriptor} with a copy from where {load_instruction_descriptor} reads.",
    .propose = propose,
    .weight = 8,
    .follow_ups = "set_memory_operands_mask move_instruction_down",
});

}  // namespace morph::kinds::replace_load_store_with_copy_memory
