#include "edit/drafts/draft.h"

#include "ir/opcodes.h"

namespace morph {
namespace {

Words words_of(const pb::Instruction& instruction) {
  Words words;
  for (const pb::InstructionOperand& operand : instruction.input_operand()) {
    words.insert(words.end(), operand.operand_data().begin(), operand.operand_data().end());
  }
  return words;
}

}  // namespace

bool Draft::import(Id id) {
  if (module.def(id)) return true;
  for (Ids pending = {id}; !pending.empty();) {
    const Inst declaration = recipient.module.def(pending.back());
    pending.pop_back();
    if (module.def(declaration.id()) || !(declaration.is_global() || declaration.is(spv::OpFunction))) continue;
    module.declare(declaration.opcode(), declaration.type_id(), declaration.id(), declaration.operands());
    if (declaration.type_id() != 0) pending.push_back(declaration.type_id());
    for (uint32_t word = 0; word < declaration.size(); ++word) {
      if (declaration.is_id(word)) pending.push_back(declaration[word]);
    }
  }
  return static_cast<bool>(module.def(id));
}

void Draft::start(Id return_type, Id id, Word control, Id function_type) {
  import(return_type);
  import(function_type);
  function = module.add_function(return_type, id, control, function_type);
}

Inst Draft::add(Position position, spv::Op opcode, Id type, Id result, const Words& operands) {
  // The first operand of these decides what the others are.
  if ((opcode == spv::OpExtInst || opcode == spv::OpSwitch) && !operands.empty()) import(operands[0]);
  const Inst inst = module.add(position, opcode, type, result, operands);
  import_operands(inst);
  return inst;
}

void Draft::import_operands(Inst inst) {
  if (inst.type_id() != 0) import(inst.type_id());
  for (uint32_t word = 0; word < inst.size(); ++word) {
    if (inst.is_id(word)) import(inst[word]);
  }
}

Refusal Draft::read_instruction(const pb::Instruction& instruction) {
  const spv::Op opcode = to_opcode(instruction.opcode());
  const OpInfo* info = op_info(instruction.opcode());
  const Id type = instruction.result_type_id();
  const Id result = instruction.result_id();
  const Words operands = words_of(instruction);
  REQUIRE(info != nullptr && info->has_type == (type != 0) && info->has_result == (result != 0) &&
              operands.size() + 3 <= kMaxInstructionWords,
          "malformed_instruction");
  REQUIRE(!function == (opcode == spv::OpFunction), "malformed_function");
  const Block block = function.last_block();
  const bool block_is_open = block && !is_terminator(block.terminator());
  if (opcode == spv::OpFunction) {
    REQUIRE(operands.size() == 2, "malformed_instruction");
    start(type, result, operands[0], operands[1]);
  } else if (opcode == spv::OpLabel || opcode == spv::OpFunctionEnd) {
    REQUIRE(!block_is_open && operands.empty(), "malformed_function");
    if (opcode == spv::OpLabel) module.add_block(function, block, result);
  } else if (opcode != spv::OpLine && opcode != spv::OpNoLine) {
    REQUIRE(opcode == spv::OpFunctionParameter ? !block : block_is_open, "malformed_function");
    add(block ? Position::end_of(block) : Position::after_parameters(function), opcode, type, result, operands);
  }
  return {};
}

Refusal Draft::check_operands_exist() {
  for (const Inst inst : insts()) {
    REQUIRE(inst.is_understood(), "malformed_instruction");
    REQUIRE(inst.type_id() == 0 || (inst.type() && inst.type().is_global()), "type_missing");
    for (uint32_t word = 0; word < inst.size(); ++word) {
      REQUIRE(!inst.is_id(word) || inst.def(word), "declaration_missing");
    }
  }
  return {};
}

Refusal Draft::read(const pb::TransformationAddFunction& step) {
  bool ended = false;
  for (const pb::Instruction& instruction : step.instruction()) {
    REQUIRE(!ended, "malformed_function");
    REQUIRE_OK(read_instruction(instruction));
    ended = instruction.opcode() == spv::OpFunctionEnd;
  }
  REQUIRE(ended && function.entry(), "malformed_function");
  return check_operands_exist();
}

void Draft::write(pb::TransformationAddFunction& step) const {
  for (const Inst inst : insts()) {
    pb::Instruction& instruction = *step.add_instruction();
    instruction.set_opcode(inst.opcode());
    instruction.set_result_type_id(inst.type_id());
    instruction.set_result_id(inst.id());
    for (uint32_t word = 0; word < inst.size(); ++word) {
      if (inst.role(word) != Role::LiteralTail) {
        instruction.add_input_operand()->set_operand_type(inst.is_id(word) ? kIdOperandType : kLiteralOperandType);
      }
      instruction.mutable_input_operand()->rbegin()->add_operand_data(inst[word]);
    }
  }
  step.add_instruction()->set_opcode(spv::OpFunctionEnd);
}

void Draft::copy_into(Module& target) const {
  const Inst header = function.inst();
  const Function copy = target.add_function(header.type_id(), header.id(), header[0], header[1]);
  Position position = Position::after_parameters(copy);
  for (const Inst inst : insts()) {
    if (inst.is(spv::OpLabel)) {
      position = Position::end_of(target.add_block(copy, copy.last_block(), inst.id()));
    } else if (inst != header) {
      target.add(position, inst.opcode(), inst.type_id(), inst.id(), inst.operands());
    }
  }
}

std::vector<Inst> Draft::insts() const {
  std::vector<Inst> all = Chain<Inst>(function.inst()).to_vector();
  for (const Block block : function.blocks()) {
    for (const Inst inst : Chain<Inst>(block.label())) all.push_back(inst);
  }
  return all;
}

}  // namespace morph
