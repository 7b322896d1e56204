#pragma once

#include "ir/module.h"

namespace morph {

// A cursor: instructions come out in the order in which they are emitted.
class Builder {
 public:
  Builder(Module& module, Position position) : module_(&module), position_(position) {}
  // At the end of a block, usually a new one.
  Builder(Module& module, Block block) : Builder(module, Position::end_of(block)) {}
  // Before an instruction.
  Builder(Module& module, Inst next) : Builder(module, Position::before(next)) {}

  Id value(spv::Op opcode, Id type, Id result, const Words& operands) {
    return module_->add(position_, opcode, type, result, operands).id();
  }
  Inst statement(spv::Op opcode, const Words& operands = {}) { return module_->add(position_, opcode, 0, 0, operands); }

  Id load(Id result, Id pointer) {
    return value(spv::OpLoad, module_->type_of(pointer).pointee().id(), result, {pointer});
  }
  void store(Id pointer, Id stored) { statement(spv::OpStore, {pointer, stored}); }
  void branch(Id target) { statement(spv::OpBranch, {target}); }
  void branch_if(Id condition, Id if_true, Id if_false) {
    statement(spv::OpBranchConditional, {condition, if_true, if_false});
  }
  void selection_merge(Id merge) { statement(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone}); }
  void loop_merge(Id merge, Id continue_target) {
    statement(spv::OpLoopMerge, {merge, continue_target, spv::LoopControlMaskNone});
  }

 private:
  Module* module_;
  Position position_;
};

}  // namespace morph
