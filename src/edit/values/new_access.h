#pragma once

#include "analysis/memory.h"
#include "edit/refusal.h"
#include "edit/state.h"

// When a step may access memory that the shader did not access at that place.
namespace morph {

// Whether the chain's own indices are known to be in range.
bool has_indices_in_range(const State& state, Inst chain);

// Whether a new instruction before `site` may take the pointer as an operand.
Refusal check_pointer_use(const State& state, Inst pointer, Inst site);
// Each includes check_pointer_use(). A write may still need a reason why its value does not matter.
Refusal check_new_read(const State& state, Inst pointer, Inst site);
Refusal check_new_write(const State& state, Inst pointer, Inst site);
// The further rules for an OpAtomicLoad or an OpAtomicStore.
Refusal check_new_atomic(const State& state, Inst pointer, Id scope, Id semantics);

// The memory operands that such an access needs.
MemoryOperands operands_for_new_access(Inst pointer, Inst site);
// Each goes before `site`, and completes the interfaces of the entry points that reach it.
void emit_load(Module& module, Inst site, Id result, Inst pointer, const MemoryOperands& operands);
void emit_store(Module& module, Inst site, Inst pointer, Id value, const MemoryOperands& operands);

// Whether a copy and a load with a store can stand for each other. Hints among their memory operands are dropped.
Refusal check_copy_form(const State& state, const MemoryAccess& target, const MemoryAccess& source);

}  // namespace morph
