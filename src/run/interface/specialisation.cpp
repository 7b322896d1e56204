#include "run/interface/specialisation.h"

#include "base/error.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/opcodes.h"

namespace morph::run {
namespace {

// A division that SPIR-V leaves undefined gives some number, and does not trap.
int64_t signed_division(spv::Op opcode, int64_t a, int64_t b) {
  if (b == 0 || (b == -1 && a == INT64_MIN)) return 0;
  if (opcode == spv::OpSDiv) return a / b;
  const int64_t rest = a % b;
  return opcode == spv::OpSMod && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// `width` is that of the first operand. The caller cuts the result down to its own.
uint64_t scalar_operation(spv::Op opcode, uint64_t a, uint64_t b, uint32_t width) {
  const int64_t signed_a = sign_extend(a, width);
  const int64_t signed_b = sign_extend(b, width);
  // clang-format off
  switch (opcode) {
    case spv::OpUConvert: return a;
    case spv::OpSConvert: return static_cast<uint64_t>(signed_a);
    case spv::OpSNegate: return 0 - a;
    case spv::OpNot:
    case spv::OpLogicalNot: return ~a;
    case spv::OpIAdd: return a + b;
    case spv::OpISub: return a - b;
    case spv::OpIMul: return a * b;
    case spv::OpUDiv: return b == 0 ? 0 : a / b;
    case spv::OpUMod: return b == 0 ? 0 : a % b;
    case spv::OpSDiv:
    case spv::OpSRem:
    case spv::OpSMod: return static_cast<uint64_t>(signed_division(opcode, signed_a, signed_b));
    case spv::OpShiftLeftLogical: return a << b % 64;
    case spv::OpShiftRightLogical: return a >> b % 64;
    case spv::OpShiftRightArithmetic: return static_cast<uint64_t>(signed_a >> b % 64);
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd: return a & b;
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr: return a | b;
    case spv::OpBitwiseXor: return a ^ b;
    case spv::OpIEqual:
    case spv::OpLogicalEqual: return a == b ? 1 : 0;
    case spv::OpINotEqual:
    case spv::OpLogicalNotEqual: return a != b ? 1 : 0;
    case spv::OpULessThan: return a < b ? 1 : 0;
    case spv::OpULessThanEqual: return a <= b ? 1 : 0;
    case spv::OpUGreaterThan: return a > b ? 1 : 0;
    case spv::OpUGreaterThanEqual: return a >= b ? 1 : 0;
    case spv::OpSLessThan: return signed_a < signed_b ? 1 : 0;
    case spv::OpSLessThanEqual: return signed_a <= signed_b ? 1 : 0;
    case spv::OpSGreaterThan: return signed_a > signed_b ? 1 : 0;
    case spv::OpSGreaterThanEqual: return signed_a >= signed_b ? 1 : 0;
    default: fail("cannot work out a length that depends on {}", op_name(opcode));
  }
  // clang-format on
}

class ConstantEvaluator {
 public:
  explicit ConstantEvaluator(const Specialisations& specialisations) : specialisations_(specialisations) {}

  uint64_t value_of(Inst constant) {
    const bool is_bool = constant.type().is_bool();
    const uint64_t mask = is_bool ? 1 : width_mask(constant.type().width());
    if (known_.contains(constant.id())) return known_[constant.id()];
    if (constant.is(spv::OpSpecConstantOp)) return known_[constant.id()] = result_of(constant) & mask;
    const auto id = decoration(constant.module(), constant.id(), spv::DecorationSpecId);
    if (const auto given = id ? specialisations_.find(*id) : specialisations_.end(); given != specialisations_.end()) {
      return is_bool && given->second != 0 ? 1 : given->second & mask;
    }
    if (constant.is(spv::OpSpecConstant)) return (uint64_t{constant[1]} << 32 | constant[0]) & mask;
    return constant.is(spv::OpSpecConstantTrue) ? 1 : constant_bits(constant).value_or(0);
  }

 private:
  uint64_t result_of(Inst operation) {
    const spv::Op opcode = to_opcode(operation[0]);
    if (opcode == spv::OpCompositeExtract) {
      Inst part = operation.def(1);
      for (const Word index : operation.operands(2)) {
        if (!part.is(spv::OpConstantComposite, spv::OpSpecConstantComposite)) break;
        part = part.def(index);
      }
      if (part.is(spv::OpSpecConstantOp) && !part.type().is_scalar()) {
        fail("cannot work out a length that depends on {} of composites", op_name(part[0]));
      }
      return value_of(part);
    }
    const auto operand = [&](uint32_t word) { return operation.is_id(word) ? value_of(operation.def(word)) : 0; };
    const uint64_t a = operand(1);
    if (opcode == spv::OpSelect) return operand(a != 0 ? 2 : 3);
    return scalar_operation(opcode, a, operand(2), operation.def(1).type().width());
  }

  const Specialisations& specialisations_;
  // Operations may share operands, so each is worked out once.
  std::map<Id, uint64_t> known_;
};

}  // namespace

std::map<uint32_t, Inst> specialisable_constants(const Module& module) {
  std::map<uint32_t, Inst> constants;
  for (const Inst constant : module.section(Section::Globals)) {
    if (!is_spec_constant(constant)) continue;
    if (const auto id = decoration(module, constant.id(), spv::DecorationSpecId)) constants.emplace(*id, constant);
  }
  return constants;
}

uint64_t specialised_value(Inst constant, const Specialisations& specialisations) {
  return ConstantEvaluator(specialisations).value_of(constant);
}

}  // namespace morph::run
