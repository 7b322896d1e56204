#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <array>
#include <span>

#include "spirv/words.h"

// A notation for identities. A form is a term that equals its subject, such as (x ^ a) ^ a, at every width and for
// scalars and vectors alike. Literals and parameters are known numbers: what is worked out from them alone, on 64 bits,
// becomes a constant with the type of the operand beside it. All else becomes instructions.
namespace morph::kinds::arithmetic {

enum class Sort : uint8_t { Unsigned, Signed, Bool, Float };

constexpr int32_t bit_of(Sort sort) { return 1 << static_cast<int>(sort); }

struct Token {
  enum class Is : uint8_t {
    // `value` has a bit for each sort that the subject may have.
    Subject,
    SubjectBits,
    OtherValue,
    Literal,
    Width,
    OtherWidth,
    LaneCount,
    // `value` names it, and `code` holds its flags.
    Parameter,
    Inverse,
    Condition,
    Core,
    Glsl,
    // In these three, `value` is the sort of the result.
    Conversion,
    Reinterpretation,
    Packing,
    Specialised,
  };
  static constexpr uint16_t kSameInEachLane = 1;
  static constexpr uint16_t kOdd = 2;

  Is is = Is::Literal;
  uint16_t code = 0;
  int32_t value = 0;
  uint8_t arity = 0;
};

// Tokens in postfix order.
class Term {
 public:
  constexpr Term(int32_t literal) : Term(Token{.value = literal}) {}
  template <typename... Operands>
  constexpr explicit Term(Token token, const Operands&... operands) {
    (append(operands), ...);
    token.arity = sizeof...(operands);
    tokens_.at(size_++) = token;
  }

  constexpr void append(const Term& other) {
    for (const Token& token : other.tokens()) tokens_.at(size_++) = token;
  }
  constexpr std::span<const Token> tokens() const { return {tokens_.data(), size_}; }

 private:
  std::array<Token, 72> tokens_{};
  size_t size_ = 0;
};

// A form's place in its kind's list is stored in logs, and so is the order of its operands: lists only grow at the end.
using Forms = std::span<const Term>;

namespace notation {

using In = const Term&;
using Is = Token::Is;

template <typename... Operands>
constexpr Term core(spv::Op opcode, const Operands&... operands) {
  return Term({Is::Core, static_cast<uint16_t>(opcode)}, operands...);
}
template <typename... Operands>
constexpr Term glsl(GLSLstd450 instruction, const Operands&... operands) {
  return Term({Is::Glsl, static_cast<uint16_t>(instruction)}, operands...);
}

constexpr Term operator+(In s, In t) { return core(spv::OpIAdd, s, t); }
constexpr Term operator-(In s, In t) { return core(spv::OpISub, s, t); }
constexpr Term operator*(In s, In t) { return core(spv::OpIMul, s, t); }
constexpr Term operator&(In s, In t) { return core(spv::OpBitwiseAnd, s, t); }
constexpr Term operator|(In s, In t) { return core(spv::OpBitwiseOr, s, t); }
constexpr Term operator^(In s, In t) { return core(spv::OpBitwiseXor, s, t); }
constexpr Term operator<<(In s, In t) { return core(spv::OpShiftLeftLogical, s, t); }
constexpr Term operator>>(In s, In t) { return core(spv::OpShiftRightLogical, s, t); }
constexpr Term operator-(In t) { return core(spv::OpSNegate, t); }
constexpr Term operator~(In t) { return core(spv::OpNot, t); }
constexpr Term operator!(In t) { return core(spv::OpLogicalNot, t); }
constexpr Term sar(In s, In t) { return core(spv::OpShiftRightArithmetic, s, t); }
constexpr Term udiv(In s, In t) { return core(spv::OpUDiv, s, t); }
constexpr Term umod(In s, In t) { return core(spv::OpUMod, s, t); }
constexpr Term sdiv(In s, In t) { return core(spv::OpSDiv, s, t); }
// Vulkan defines these two only where neither operand is negative.
constexpr Term srem(In s, In t) { return core(spv::OpSRem, s, t); }
constexpr Term smod(In s, In t) { return core(spv::OpSMod, s, t); }
constexpr Term eq(In s, In t) { return core(spv::OpIEqual, s, t); }
constexpr Term ne(In s, In t) { return core(spv::OpINotEqual, s, t); }
constexpr Term ult(In s, In t) { return core(spv::OpULessThan, s, t); }
constexpr Term uge(In s, In t) { return core(spv::OpUGreaterThanEqual, s, t); }
constexpr Term slt(In s, In t) { return core(spv::OpSLessThan, s, t); }
constexpr Term sge(In s, In t) { return core(spv::OpSGreaterThanEqual, s, t); }
constexpr Term both(In s, In t) { return core(spv::OpLogicalAnd, s, t); }
constexpr Term either(In s, In t) { return core(spv::OpLogicalOr, s, t); }
constexpr Term agree(In s, In t) { return core(spv::OpLogicalEqual, s, t); }
constexpr Term differ(In s, In t) { return core(spv::OpLogicalNotEqual, s, t); }
constexpr Term choose(In condition, In s, In t) { return core(spv::OpSelect, condition, s, t); }
// A vector of two scalars.
constexpr Term pair(In s, In t) { return core(spv::OpCompositeConstruct, s, t); }
// A scalar is its own lane 0.
constexpr Term lane(In t, int32_t index) { return Term({Is::Core, spv::OpCompositeExtract, index}, t); }

// To that sort and width, lane by lane.
constexpr Term convert(spv::Op opcode, In t, Sort sort, In width) {
  return Term({Is::Conversion, static_cast<uint16_t>(opcode), static_cast<int32_t>(sort)}, t, width);
}
// Either one truncates to a smaller width.
constexpr Term zext(In t, In width) { return convert(spv::OpUConvert, t, Sort::Unsigned, width); }
constexpr Term sext(In t, In width) { return convert(spv::OpSConvert, t, Sort::Signed, width); }
// The same bits, in as many lanes as they fill.
constexpr Term recast(In t, Sort sort, In width) {
  return Term({Is::Reinterpretation, 0, static_cast<int32_t>(sort)}, t, width);
}

// The form fits only where the known `condition` is not zero.
constexpr Term only_if(In condition, In form) {
  Term guarded({Is::Condition}, condition);
  guarded.append(form);
  return guarded;
}

// A constant that the step names, from `low` to `high` as unsigned numbers.
constexpr Term parameter(char name, In low, In high, uint16_t flags = 0) {
  return Term({Is::Parameter, flags, name}, low, high);
}
constexpr Term low_bits(In count) { return (1 << count) - 1; }

// The subject, as an integer, a boolean or a float.
constexpr Term x({Is::Subject, 0, bit_of(Sort::Unsigned) | bit_of(Sort::Signed)});
constexpr Term b({Is::Subject, 0, bit_of(Sort::Bool)});
constexpr Term f({Is::Subject, 0, bit_of(Sort::Float)});
// Any defined value of the subject's type.
constexpr Term y({Is::OtherValue});
// The subject's width, which is 32 for a boolean, and its number of lanes.
constexpr Term w({Is::Width});
constexpr Term lanes({Is::LaneCount});
constexpr Term sign_bit = 1 << (w - 1);
// Any two numbers, a shift that moves something, a divisor, and an odd number with its inverse.
constexpr Term a = parameter('a', 0, -1);
constexpr Term c = parameter('c', 0, -1);
constexpr Term k = parameter('k', 1, w - 1);
constexpr Term d = parameter('d', 1, -1);
constexpr Term odd = parameter('o', 1, -1, Token::kOdd);
constexpr Term odd_inverse({Is::Inverse}, odd);
// A divisor that is 2 or more as a signed number too.
constexpr Term e = parameter('e', 2, sign_bit - 1);

}  // namespace notation
}  // namespace morph::kinds::arithmetic
