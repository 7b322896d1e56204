// Cuts that take memory away.

#include <algorithm>
#include <map>

#include "analysis/edges.h"
#include "ir/opcodes.h"
#include "reduce/cuts/cuts.h"

namespace morph::reduce {
namespace {

// The one function that loads and stores through the pointer. Nothing if it has any other use.
Function sole_accessor_of(Inst pointer) {
  const std::vector<Use> uses = real_uses(pointer);
  const auto is_access = [&](Use use) {
    const Inst user = use.inst();
    return user.is(spv::OpLoad, spv::OpStore) && use.word() == 0 && user.function() == uses[0].inst().function();
  };
  return !uses.empty() && std::ranges::all_of(uses, is_access) ? uses[0].inst().function() : Function();
}

bool is_local_variable(Inst inst) { return inst.is(spv::OpVariable) && inst.block(); }

Cuts list_far_pointers(const Scene& scene) {
  return cuts_where(instructions_of(scene.module), [](Inst inst) {
    // Vulkan has no local images or samplers, though the validator takes them.
    return inst.type().is_pointer() && inst.type().storage_class() != spv::StorageClassUniformConstant &&
           is_value(inst) && !is_local_variable(inst) && sole_accessor_of(inst);
  });
}

// What the pointer led to goes, with its types and decorations.
void localise_pointer(Draft& draft, Inst pointer, uint64_t /*choice*/) {
  draft.replace(pointer, draft.new_variable(pointer.type().pointee(), sole_accessor_of(pointer)));
}

Cuts list_promotable_variables(const Scene& scene) {
  return cuts_where(scene.code, [](Inst inst) { return is_local_variable(inst) && sole_accessor_of(inst); });
}

// Gives what the variable holds at the end of the block.
Id promote_in_block(Draft& draft, Inst variable, Block block, Id held) {
  for (const Inst inst : block.insts()) {
    if (!inst.is(spv::OpLoad, spv::OpStore) || inst[0] != variable.id()) continue;
    if (inst.is(spv::OpLoad)) draft.replace(inst, held);
    if (inst.is(spv::OpStore)) held = inst[1];
    draft.module.erase(inst);
  }
  return held;
}

bool erase_if_trivial(Draft& draft, Inst phi) {
  Id only = 0;
  for (uint32_t word = 0; word < phi.size(); word += 2) {
    if (phi[word] == phi.id() || phi[word] == only) continue;
    if (only != 0) return false;
    only = phi[word];
  }
  draft.replace(phi, only);
  draft.module.erase(phi);
  return true;
}

// Every join gets a phi, and those that merge nothing go again.
void promote_variable(Draft& draft, Inst variable, uint64_t /*choice*/) {
  Module& module = draft.module;
  const Function function = variable.function();
  const Type type = variable.type().pointee();
  const Id initial = variable.size() > 1 ? variable[1] : draft.stand_in(type, function);
  std::map<Id, Id> held_after;
  std::vector<Inst> phis;
  for (const Block block : draft.analyses.flow(function).reverse_post_order()) {
    const std::vector<Block> sources = distinct_predecessors(block);
    if (sources.size() > 1)
      phis.push_back(module.add(Position::start_of(block), spv::OpPhi, type.id(), module.bound(), {}));
    const Id held = sources.empty() ? initial : sources.size() > 1 ? phis.back().id() : held_after[sources[0].id()];
    held_after[block.id()] = promote_in_block(draft, variable, block, held);
  }
  for (const Block block : function.blocks()) {
    if (!held_after.contains(block.id())) held_after[block.id()] = promote_in_block(draft, variable, block, initial);
  }
  for (const Inst phi : phis) {
    Words entries;
    for (const Block source : distinct_predecessors(phi.block())) {
      entries.insert(entries.end(), {held_after[source.id()], source.id()});
    }
    module.rewrite(phi, spv::OpPhi, entries);
  }
  while (std::erase_if(phis, [&](Inst phi) { return erase_if_trivial(draft, phi); }) != 0) {
  }
  module.erase(variable);
}

// As a local one it would weigh more, so it goes in one cut.
Cuts list_private_variables(const Scene& scene) {
  return cuts_where(scene.declarations, [](Inst inst) {
    return inst.is(spv::OpVariable) && inst[0] == spv::StorageClassPrivate && sole_accessor_of(inst);
  });
}

void promote_private_variable(Draft& draft, Inst variable, uint64_t choice) {
  const Id local = draft.new_variable(variable.type().pointee(), sole_accessor_of(variable));
  draft.replace(variable, local);
  promote_variable(draft, draft.module.def(local), choice);
}

}  // namespace

const Reduction kPromotePrivateVariables = {list_private_variables, promote_private_variable};
const Reduction kLocalisePointers = {list_far_pointers, localise_pointer};
const Reduction kPromoteVariables = {list_promotable_variables, promote_variable};

}  // namespace morph::reduce
