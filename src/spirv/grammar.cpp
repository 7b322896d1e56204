#include "spirv/grammar.h"

#include <algorithm>
#include <array>

#include "spirv/capabilities.h"

namespace morph {
namespace {

enum class Shape : uint8_t {
  Id,
  FixedId,
  Literal,
  LiteralString,
  LiteralContextDependentNumber,
  LiteralSpecConstantOpInteger,
  ValueEnum,
  BitEnum,
  PairLiteralIntegerIdRef,
  PairIdRefLiteralInteger,
  PairIdRefIdRef,
};

struct OperandKind {
  const char* name;
  Shape shape;
  uint16_t first_enumerant;
  uint16_t enumerant_count;
};

struct Enumerant {
  Word value;
  const char* name;
  uint16_t first_operand;
  uint16_t operand_count;
};

struct OperandInfo {
  uint16_t kind;
  char quantifier;  // '1', '?' or '*'
};

#include "grammar_tables.inc"

// By opcode, for those below the extensions' range: one more than its row, or 0.
constexpr auto kCommonRows = [] {
  std::array<uint16_t, 512> rows{};
  for (uint16_t row = 0; kCoreInstructions[row].opcode < rows.size(); ++row) {
    rows[kCoreInstructions[row].opcode] = static_cast<uint16_t>(row + 1);
  }
  return rows;
}();

const Enumerant* find_enumerant(const OperandKind& kind, Word value) {
  const std::span<const Enumerant> all(kEnumerants + kind.first_enumerant, kind.enumerant_count);
  const auto found = std::ranges::lower_bound(all, value, {}, &Enumerant::value);
  return found != all.end() && found->value == value ? &*found : nullptr;
}

// Walks an instruction's words along its grammar. Each method returns false where the two part.
class Classifier {
 public:
  Classifier(std::span<const Word> words, OperandContext context, std::span<Role> roles)
      : words_(words), context_(context), roles_(roles) {}

  bool instruction(const OpInfo* info) { return info != nullptr && sequence(info->first_operand, info->operand_count); }

  bool extended_instruction() {
    if (!take(Role::Id) || !take(Role::Literal)) return false;
    if (context_.set != InstructionSet::NonSemantic) return instruction(op_info(words_[1], context_.set));
    while (!at_end()) take(Role::Id);
    return true;
  }

  bool at_end() const { return at_ == words_.size(); }

 private:
  bool take(Role role) {
    if (at_end()) return false;
    roles_[at_++] = role;
    return true;
  }

  bool take_number(size_t words) {
    bool fits = take(Role::Literal);
    for (size_t i = 1; fits && i < words; ++i) fits = take(Role::LiteralTail);
    return fits;
  }

  bool sequence(size_t first, size_t count, Role id_role = Role::Id) {
    for (const OperandInfo& info : std::span(kOperands + first, count)) {
      if (info.quantifier != '1' && at_end()) continue;
      do {
        if (at_end() || !operand(kOperandKinds[info.kind], id_role)) return false;
      } while (info.quantifier == '*' && !at_end());
    }
    return true;
  }

  bool parameters(const OperandKind& kind, Word value) {
    const Enumerant* enumerant = find_enumerant(kind, value);
    if (enumerant == nullptr) return false;
    if (enumerant->operand_count == 0) return true;
    const bool fixed = std::string_view(enumerant->name).starts_with("ConstOffset");
    return sequence(enumerant->first_operand, enumerant->operand_count, fixed ? Role::FixedId : Role::Id);
  }

  bool operand(const OperandKind& kind, Role id_role) {
    const Word word = words_[at_];
    switch (kind.shape) {
      case Shape::Id:
        return take(id_role);
      case Shape::FixedId:
        return take(Role::FixedId);
      case Shape::Literal:
        return take(Role::Literal);
      case Shape::LiteralString:
        return take_number(decode_string(words_.subspan(at_)).size() / sizeof(Word) + 1);
      case Shape::LiteralContextDependentNumber:
        return take_number(words_.size() - at_);
      case Shape::LiteralSpecConstantOpInteger:
        return take(Role::Literal) && word != spv::OpSpecConstantOp && instruction(op_info(word));
      case Shape::ValueEnum:
        return take(Role::Literal) && parameters(kind, word);
      case Shape::BitEnum:
        take(Role::Literal);
        for (Word bits = word; bits != 0; bits &= bits - 1) {
          if (!parameters(kind, bits & -bits)) return false;
        }
        return true;
      case Shape::PairLiteralIntegerIdRef:
        return take_number(context_.case_words) && take(Role::Id);
      case Shape::PairIdRefLiteralInteger:
        return take(Role::Id) && take(Role::Literal);
      case Shape::PairIdRefIdRef:
        return take(Role::Id) && take(Role::Id);
    }
    return false;
  }

  std::span<const Word> words_;
  OperandContext context_;
  std::span<Role> roles_;
  size_t at_ = 0;
};

}  // namespace

InstructionSet instruction_set_named(std::string_view name) {
  if (name == "GLSL.std.450") return InstructionSet::Glsl;
  if (name == "OpenCL.std") return InstructionSet::OpenCl;
  return name.starts_with("NonSemantic.") ? InstructionSet::NonSemantic : InstructionSet::Other;
}

const OpInfo* op_info(Word opcode, InstructionSet set) {
  if (set == InstructionSet::Core && opcode < kCommonRows.size()) {
    return kCommonRows[opcode] != 0 ? &kCoreInstructions[kCommonRows[opcode] - 1] : nullptr;
  }
  std::span<const OpInfo> table;
  if (set == InstructionSet::Core) table = kCoreInstructions;
  if (set == InstructionSet::Glsl) table = kGlslInstructions;
  if (set == InstructionSet::OpenCl) table = kOpenClInstructions;
  const auto found = std::ranges::lower_bound(table, opcode, {}, &OpInfo::opcode);
  return found != table.end() && found->opcode == opcode ? &*found : nullptr;
}

const OpInfo* op_info(std::string_view name) {
  for (const OpInfo& info : kCoreInstructions) {
    if (info.name == name) return &info;
  }
  return nullptr;
}

std::string op_name(Word opcode, InstructionSet set) {
  const OpInfo* info = op_info(opcode, set);
  return info != nullptr ? info->name : "opcode " + std::to_string(opcode);
}

std::string enumerant_name(std::string_view kind, Word value) {
  for (const OperandKind& candidate : kOperandKinds) {
    if (candidate.name != kind) continue;
    if (const Enumerant* enumerant = find_enumerant(candidate, value)) return enumerant->name;
  }
  return std::to_string(value);
}

bool capability_implies(Word declared, Word wanted) {
  return declared == wanted || std::ranges::binary_search(kImpliedCapabilities, std::pair(declared, wanted));
}

bool classify_operands(Word opcode, std::span<const Word> operands, OperandContext context, std::span<Role> roles) {
  std::ranges::fill(roles, Role::Unknown);
  Classifier classifier(operands, context, roles);
  const bool fits =
      opcode == spv::OpExtInst ? classifier.extended_instruction() : classifier.instruction(op_info(opcode));
  return fits && classifier.at_end();
}

}  // namespace morph
