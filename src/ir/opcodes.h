#pragma once

#include "ir/module.h"

// Families of opcodes that the grammar does not name.
namespace morph {

// In an OpVectorShuffle.
constexpr Word kUndefinedLane = 0xffffffff;

inline bool is_branch(Inst inst) { return inst.is(spv::OpBranch, spv::OpBranchConditional, spv::OpSwitch); }
inline bool is_return(Inst inst) { return inst.is(spv::OpReturn, spv::OpReturnValue); }
inline bool is_merge(Inst inst) { return inst.is(spv::OpLoopMerge, spv::OpSelectionMerge); }

inline bool ends_invocation(Inst inst) {
  return inst.is(spv::OpKill, spv::OpTerminateInvocation, spv::OpIgnoreIntersectionKHR, spv::OpTerminateRayKHR,
                 spv::OpEmitMeshTasksEXT);
}

inline bool is_terminator(Inst inst) {
  return is_branch(inst) || is_return(inst) || ends_invocation(inst) || inst.is(spv::OpUnreachable);
}

inline bool is_access_chain(Inst inst) {
  return inst.is(spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain);
}

// A constant whose value is known. Specialisation constants are not.
inline bool is_constant(Inst inst) {
  return inst.is(spv::OpConstant, spv::OpConstantTrue, spv::OpConstantFalse, spv::OpConstantComposite,
                 spv::OpConstantNull);
}

inline bool is_spec_constant(Inst inst) {
  return inst.is(spv::OpSpecConstant, spv::OpSpecConstantTrue, spv::OpSpecConstantFalse, spv::OpSpecConstantComposite,
                 spv::OpSpecConstantOp);
}

// An extended instruction that carries debug or other non-semantic information. Its operands are not values.
bool is_debug_info(Inst inst);

// It has to stay in the entry block of the function that it names.
bool is_debug_function_definition(Inst inst);

// Calls `visit` with the index of each word of a branch that holds a target label.
template <typename Visit>
void for_each_target_word(Inst branch, Visit visit) {
  if (!is_branch(branch)) return;
  for (uint32_t word = branch.is(spv::OpBranch) ? 0 : 1; word < branch.size(); ++word) {
    if (word == 0 || branch.is_id(word)) visit(word);
  }
}

}  // namespace morph
