#pragma once

#include <span>
#include <string>
#include <string_view>

#include "spirv/words.h"

namespace morph {

struct OpInfo {
  Word opcode;
  const char* name;
  // The grammar's class, such as "Arithmetic" or "Non-Uniform".
  const char* group;
  bool has_type;
  bool has_result;
  uint16_t first_operand;
  uint16_t operand_count;
};

enum class InstructionSet : uint8_t { Core, Glsl, OpenCl, NonSemantic, Other };

InstructionSet instruction_set_named(std::string_view name);

// Null for an instruction that the grammar lacks.
const OpInfo* op_info(Word opcode, InstructionSet set = InstructionSet::Core);
const OpInfo* op_info(std::string_view name);
std::string op_name(Word opcode, InstructionSet set = InstructionSet::Core);
// Such as enumerant_name("StorageClass", 7). Gives the number for a value that the grammar lacks.
std::string enumerant_name(std::string_view kind, Word value);

// What one word of an instruction's in-operands is.
enum class Role : uint8_t {
  Id,
  // An id that must stay a constant: a scope, memory semantics or a constant image offset.
  FixedId,
  Literal,
  // A later word of a string or a wide number.
  LiteralTail,
  // The grammar does not say, so it may be an id.
  Unknown,
};

struct OperandContext {
  // OpSwitch: the words in each case's literal.
  uint32_t case_words = 1;
  // OpExtInst: the set that its first operand names.
  InstructionSet set = InstructionSet::Other;
};

// Fills `roles`, which is as long as `operands`. Returns whether the operands fit the grammar.
bool classify_operands(Word opcode, std::span<const Word> operands, OperandContext context, std::span<Role> roles);

}  // namespace morph
