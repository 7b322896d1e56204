#include "analysis/arithmetic_rules.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "spirv/opcode_sets.h"

namespace morph {
namespace {

bool are_ints(Type type) { return type.scalar().is_int(); }
bool are_unsigned(Type type) { return are_ints(type) && !type.is_signed(); }
bool are_floats(Type type) { return type.scalar().is_float() && !type.is_matrix(); }
bool are_bools(Type type) { return type.scalar().is_bool(); }
bool are_like_ints(Type a, Type b) {
  return are_ints(a) && are_ints(b) && a.lanes() == b.lanes() && a.width() == b.width();
}
bool are_verdicts_on(Type result, Type operand) { return are_bools(result) && result.lanes() == operand.lanes(); }

bool operands_have_type(const Operation& operation, Type type) {
  return std::ranges::all_of(operation.operands, [&](Type operand) { return operand == type; });
}

bool operands_are_like_ints(const Operation& operation, Type type) {
  return std::ranges::all_of(operation.operands, [&](Type operand) { return are_like_ints(operand, type); });
}

bool is_packing(Type packed, Type unpacked, uint32_t lanes) {
  return packed.is_int() && packed.width() == 32 && are_floats(unpacked) && unpacked.width() == 32 &&
         unpacked.lanes() == lanes;
}

bool is_typed_glsl(const Operation& operation) {
  const Word which = operation.glsl;
  const Type result = operation.result;
  const Type first = operation.operand(0);
  const bool on_floats = are_floats(result) && operands_have_type(operation, result);
  if (ops::kGlslElementaryFunctions.has(which)) return on_floats && result.width() <= 32;
  switch (which) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven:
    case GLSLstd450Trunc:
    case GLSLstd450FAbs:
    case GLSLstd450FSign:
    case GLSLstd450Floor:
    case GLSLstd450Ceil:
    case GLSLstd450Fract:
    case GLSLstd450Sqrt:
    case GLSLstd450InverseSqrt:
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
    case GLSLstd450FMix:
    case GLSLstd450Step:
    case GLSLstd450SmoothStep:
    case GLSLstd450Fma:
    case GLSLstd450Normalize:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp:
      return on_floats;
    case GLSLstd450Cross:
      return on_floats && result.lanes() == 3;
    case GLSLstd450SAbs:
    case GLSLstd450SSign:
    case GLSLstd450UMin:
    case GLSLstd450SMin:
    case GLSLstd450UMax:
    case GLSLstd450SMax:
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
      return operands_are_like_ints(operation, result);
    case GLSLstd450FindILsb:
    case GLSLstd450FindSMsb:
    case GLSLstd450FindUMsb:
      return are_like_ints(first, result) && result.width() == 32;
    case GLSLstd450Length:
    case GLSLstd450Distance:
      return are_floats(first) && first.scalar() == result && operands_have_type(operation, first);
    case GLSLstd450Refract:
      return are_floats(result) && first == result && operation.operand(1) == result &&
             operation.operand(2) == result.scalar();
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse:
      return first.is_matrix() && first.part_count() == first.part().lanes() &&
             result == (which == GLSLstd450Determinant ? first.scalar() : first);
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackUnorm4x8:
      return is_packing(result, first, 4);
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450PackHalf2x16:
      return is_packing(result, first, 2);
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackUnorm4x8:
      return is_packing(first, result, 4);
    case GLSLstd450UnpackSnorm2x16:
    case GLSLstd450UnpackUnorm2x16:
    case GLSLstd450UnpackHalf2x16:
      return is_packing(first, result, 2);
    default:
      return false;
  }
}

bool is_typed_conversion(spv::Op opcode, Type result, Type operand) {
  if (opcode == spv::OpBitcast) {
    return (are_ints(result) || are_floats(result)) && (are_ints(operand) || are_floats(operand)) &&
           result.lanes() * result.width() == operand.lanes() * operand.width();
  }
  if (result.lanes() != operand.lanes()) return false;
  switch (opcode) {
    case spv::OpConvertFToU:
      return are_unsigned(result) && are_floats(operand);
    case spv::OpConvertFToS:
      return are_ints(result) && are_floats(operand);
    case spv::OpConvertSToF:
    case spv::OpConvertUToF:
      return are_floats(result) && are_ints(operand);
    case spv::OpUConvert:
      return are_unsigned(result) && are_ints(operand) && result.width() != operand.width();
    case spv::OpFConvert:
      return are_floats(result) && are_floats(operand) && result.width() != operand.width();
    default:
      return false;
  }
}

bool is_typed_linear_algebra(spv::Op opcode, Type result, Type left, Type right) {
  if (!result.scalar().is_float() || left.scalar() != result.scalar()) return false;
  if (opcode == spv::OpTranspose) {
    return result.is_matrix() && left.is_matrix() && result.part_count() == left.part().lanes() &&
           left.part_count() == result.part().lanes();
  }
  if (right.scalar() != result.scalar()) return false;
  switch (opcode) {
    case spv::OpVectorTimesScalar:
      return result.is_vector() && left == result && right.is_float();
    case spv::OpMatrixTimesScalar:
      return result.is_matrix() && left == result && right.is_float();
    case spv::OpVectorTimesMatrix:
      return result.is_vector() && right.is_matrix() && left == right.part() && result.lanes() == right.part_count();
    case spv::OpMatrixTimesVector:
      return right.is_vector() && left.is_matrix() && result == left.part() && right.lanes() == left.part_count();
    case spv::OpMatrixTimesMatrix:
      return result.is_matrix() && left.is_matrix() && right.is_matrix() && result.part() == left.part() &&
             result.part_count() == right.part_count() && left.part_count() == right.part().lanes();
    case spv::OpOuterProduct:
      return result.is_matrix() && right.is_vector() && left == result.part() && right.lanes() == result.part_count();
    default:
      return result.is_float() && left.is_vector() && left == right;
  }
}

// Vulkan has these at 32 bits only.
bool is_typed_bit_field(const Operation& operation) {
  const Type result = operation.result;
  const uint32_t fields = operation.opcode == spv::OpBitFieldInsert ? 2 : 1;
  for (size_t index = 0; index < operation.operands.size(); ++index) {
    const Type operand = operation.operand(index);
    if (index < fields ? operand != result : !operand.is_int()) return false;
  }
  return are_ints(result) && result.width() == 32;
}

}  // namespace

bool is_typed_integer_or_logic(spv::Op opcode, Type result, Type first, Type last) {
  if (ops::kIntegerComparisons.has(opcode)) {
    return are_verdicts_on(result, first) && are_like_ints(first, last);
  }
  if (ops::kBooleanOps.has(opcode)) {
    return are_bools(result) && first == result && last == result;
  }
  switch (opcode) {
    case spv::OpSNegate:
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpIMul:
    case spv::OpSDiv:
    case spv::OpSRem:
    case spv::OpSMod:
    case spv::OpBitwiseOr:
    case spv::OpBitwiseXor:
    case spv::OpBitwiseAnd:
    case spv::OpNot:
      return are_like_ints(first, result) && are_like_ints(last, result);
    case spv::OpUDiv:
    case spv::OpUMod:
      return are_unsigned(result) && first == result && last == result;
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic:
    case spv::OpShiftLeftLogical:
      return are_like_ints(first, result) && are_ints(last) && last.lanes() == result.lanes();
    case spv::OpSConvert:
      return are_ints(result) && are_ints(first) && first.lanes() == result.lanes() && first.width() != result.width();
    default:
      return false;
  }
}

Operation operation_of(Inst inst) {
  const bool is_extended = inst.is(spv::OpExtInst);
  const bool is_glsl = is_extended && inst.module().instruction_set(inst[0]) == InstructionSet::Glsl;
  Operation operation{inst.opcode(), is_glsl ? inst[1] : 0, inst.type(), {}};
  for (uint32_t word = is_extended ? 2 : 0; word < inst.size(); ++word)
    operation.operands.push_back(inst.def(word).type());
  return operation;
}

bool is_typed_arithmetic(const Operation& operation) {
  const spv::Op opcode = operation.opcode;
  const Type result = operation.result;
  const Type first = operation.operand(0);
  const Type second = operation.operand(1);
  if (opcode == spv::OpTranspose || ops::kLinearProducts.has(opcode)) {
    return is_typed_linear_algebra(opcode, result, first, second);
  }
  if (opcode == spv::OpIsNan || opcode == spv::OpIsInf || ops::kFloatComparisons.has(opcode)) {
    return are_verdicts_on(result, first) && are_floats(first) && operands_have_type(operation, first);
  }
  if (ops::kBitFieldOps.has(opcode)) return is_typed_bit_field(operation);
  switch (opcode) {
    case spv::OpExtInst:
      return is_typed_glsl(operation);
    case spv::OpBitCount:
      return are_like_ints(first, result) && first.width() == 32;
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended:
      return result.is_struct() && result.operands() == Words{first.id(), first.id()} && first == second &&
             (opcode == spv::OpSMulExtended ? are_ints(first) : are_unsigned(first));
    case spv::OpFNegate:
    case spv::OpFAdd:
    case spv::OpFSub:
    case spv::OpFMul:
    case spv::OpFDiv:
    case spv::OpFRem:
    case spv::OpFMod:
      return are_floats(result) && operands_have_type(operation, result);
    case spv::OpQuantizeToF16:
    case spv::OpDPdx:
    case spv::OpDPdy:
    case spv::OpFwidth:
      return are_floats(result) && result.width() == 32 && first == result;
    case spv::OpAny:
    case spv::OpAll:
      return result.is_bool() && first.is_vector() && are_bools(first);
    default:
      return is_typed_conversion(opcode, result, first) ||
             is_typed_integer_or_logic(opcode, result, first, operation.operands.size() == 1 ? first : second);
  }
}

}  // namespace morph
