#pragma once

#include "edit/refusal.h"
#include "edit/state.h"

namespace morph {

// A function that is not in the module yet. It stands in a module of its own, with copies of the declarations that
// it names under the same ids, so that it can be analysed and edited in time that depends on its size alone.
class Draft {
 public:
  explicit Draft(const State& target) : recipient(target) {}

  // Copies a declaration of the recipient, with those that it names. Of a function it copies only the OpFunction.
  // Whether the id is now defined here.
  bool import(Id id);

  // Each imports what the instruction names, as far as the recipient has it.
  void start(Id return_type, Id id, Word control, Id function_type);
  Inst add(Position position, spv::Op opcode, Id type, Id result, const Words& operands);
  void import_operands(Inst inst);

  // Builds the function from a log's instructions. It checks their order, and that they name only what exists.
  Refusal read(const pb::TransformationAddFunction& step);
  void write(pb::TransformationAddFunction& step) const;
  void copy_into(Module& target) const;

  // The OpFunction, the parameters, and each block's label and instructions.
  std::vector<Inst> insts() const;
  const ControlFlow& flow() const { return analyses.flow(function); }
  // Decorations and capabilities are not copied, so this asks the recipient.
  TypeTraits traits(Type type) const { return recipient.analyses.traits(recipient.module.type(type.id())); }

  const State& recipient;
  Module module;
  Analyses analyses;
  Function function;

 private:
  Refusal read_instruction(const pb::Instruction& instruction);
  Refusal check_operands_exist();
};

}  // namespace morph
