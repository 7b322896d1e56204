#include "invent/operations/hints.h"

#include <algorithm>

#include "spirv/opcode_sets.h"

namespace morph::invent {
namespace {

template <typename Holds>
bool holds_throughout(const Program& program, const Value* value, Holds holds) {
  return std::ranges::all_of(program.points_of(value), [&](Point point) {
    return std::ranges::all_of(std::span(program.at(value, point), value->type->size()), holds);
  });
}

// The result and its operands are numbers that any precision holds.
bool survives_relaxing(const Program& program, const Value* result, std::span<Value* const> operands) {
  const auto is_tiny = [&](const Value* value) {
    return value->type->element().width == 32 && holds_throughout(program, value, [](const Number& number) {
             const Bounded& real = number.real;
             return number.bits < 0x8000 && real.is_exact() && real.reach < std::min(real.unit, 1.0) * 0x1p9 &&
                    real.unit > 0x1p-9;
           });
  };
  return is_tiny(result) && std::ranges::all_of(operands, is_tiny);
}

template <typename Number64>
bool wraps(spv::Op opcode, Number64 a, Number64 b, Number64 result) {
  Number64 whole = 0;
  if (opcode == spv::OpIAdd) return __builtin_add_overflow(a, b, &whole) || whole != result;
  if (opcode == spv::OpISub) return __builtin_sub_overflow(a, b, &whole) || whole != result;
  if (opcode == spv::OpIMul) return __builtin_mul_overflow(a, b, &whole) || whole != result;
  return result >> b != a;
}

bool never_wraps(const Program& program, spv::Op opcode, const Value* result, std::span<Value* const> operands,
                 bool as_signed) {
  const Element element = result->type->element();
  for (const Point point : program.points_of(result)) {
    for (uint32_t lane = 0; lane < result->type->size(); ++lane) {
      const uint64_t a = program.at(operands[0], point)[lane].bits;
      const uint64_t b = program.at(operands[1], point)[lane].bits;
      const uint64_t c = program.at(result, point)[lane].bits;
      const auto as_is = [&](uint64_t bits) { return element.signed_value(bits); };
      if (as_signed ? wraps(opcode, as_is(a), as_is(b), as_is(c)) : wraps(opcode, a, b, c)) return false;
    }
  }
  return true;
}

}  // namespace

void add_hint(Program& program, spv::Op opcode, const Value* result, std::span<Value* const> operands) {
  if (result->is_constant || result->trust != Trust::Known || !program.random.percent(program.policy.hints)) return;
  Writer& writer = program.writer;
  const bool is_sum_or_product =
      ops::kSumsAndProducts.has(opcode) && opcode != spv::OpSNegate && opcode != spv::OpFNegate;
  if (is_sum_or_product && program.random.percent(30) && survives_relaxing(program, result, operands)) {
    writer.decorate(result->id, spv::DecorationRelaxedPrecision);
  } else if (result->type->element().kind == Kind::Float) {
    if (ops::kArithmetic.has(opcode)) writer.decorate(result->id, spv::DecorationNoContraction);
  } else if (program.policy.has_version(4) && (is_sum_or_product || opcode == spv::OpShiftLeftLogical)) {
    const bool as_signed = program.random.coin();
    if (!never_wraps(program, opcode, result, operands, as_signed)) return;
    writer.decorate(result->id, as_signed ? spv::DecorationNoSignedWrap : spv::DecorationNoUnsignedWrap);
  }
}

}  // namespace morph::invent
