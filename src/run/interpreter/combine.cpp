#include "run/interpreter/combine.h"

#include <algorithm>

#include "ir/constants.h"
#include "run/interpreter/decoder.h"
#include "run/interpreter/real.h"

namespace morph::run::interpreter {

bool is_combining(Word opcode) {
  using enum spv::Op;
  return is_one_of(opcode, {OpGroupNonUniformIAdd, OpGroupNonUniformFAdd, OpGroupNonUniformIMul, OpGroupNonUniformFMul,
                            OpGroupNonUniformSMin, OpGroupNonUniformUMin, OpGroupNonUniformFMin, OpGroupNonUniformSMax,
                            OpGroupNonUniformUMax, OpGroupNonUniformFMax, OpGroupNonUniformBitwiseAnd,
                            OpGroupNonUniformBitwiseOr, OpGroupNonUniformBitwiseXor, OpGroupNonUniformLogicalAnd,
                            OpGroupNonUniformLogicalOr, OpGroupNonUniformLogicalXor});
}

Cell combine(spv::Op operation, const Cell& a, const Cell& b, uint32_t width) {
  const auto integer = [&](uint64_t bits) { return Cell{bits & width_mask(width), 0, merged(a.mark, b.mark)}; };
  const bool is_less = sign_extend(a.bits, width) < sign_extend(b.bits, width);
  // clang-format off
  switch (operation) {
    case spv::OpGroupNonUniformIAdd: return integer(a.bits + b.bits);
    case spv::OpGroupNonUniformIMul: return integer(a.bits * b.bits);
    case spv::OpGroupNonUniformSMin: return integer(is_less ? a.bits : b.bits);
    case spv::OpGroupNonUniformSMax: return integer(is_less ? b.bits : a.bits);
    case spv::OpGroupNonUniformUMin: return integer(std::min(a.bits, b.bits));
    case spv::OpGroupNonUniformUMax: return integer(std::max(a.bits, b.bits));
    case spv::OpGroupNonUniformFAdd: return (Real(a, width) + Real(b, width)).cell(0);
    case spv::OpGroupNonUniformFMul: return (Real(a, width) * Real(b, width)).cell(0);
    case spv::OpGroupNonUniformFMin: return minimum(Real(a, width), Real(b, width)).cell(0);
    case spv::OpGroupNonUniformFMax: return maximum(Real(a, width), Real(b, width)).cell(0);
    case spv::OpGroupNonUniformBitwiseAnd:
    case spv::OpGroupNonUniformLogicalAnd: return integer(a.bits & b.bits);
    case spv::OpGroupNonUniformBitwiseOr:
    case spv::OpGroupNonUniformLogicalOr: return integer(a.bits | b.bits);
    default: return integer(a.bits ^ b.bits);
  }
  // clang-format on
}

Cell identity_of(spv::Op operation, uint32_t width) {
  // clang-format off
  switch (operation) {
    case spv::OpGroupNonUniformIMul: return {1};
    case spv::OpGroupNonUniformSMin: return {width_mask(width - 1)};
    case spv::OpGroupNonUniformSMax: return {uint64_t{1} << (width - 1)};
    case spv::OpGroupNonUniformUMin:
    case spv::OpGroupNonUniformBitwiseAnd:
    case spv::OpGroupNonUniformLogicalAnd: return {width_mask(width)};
    case spv::OpGroupNonUniformFMul: return Real(1.0, width).cell(0);
    case spv::OpGroupNonUniformFMin: return Real(kUnbounded, width).cell(0);
    case spv::OpGroupNonUniformFMax: return Real(-kUnbounded, width).cell(0);
    default: return {};
  }
  // clang-format on
}

}  // namespace morph::run::interpreter
