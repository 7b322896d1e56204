#include "invent/statements/products.h"

#include "invent/memory/buffers.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage_parts.h"

namespace morph::invent {
namespace {

// Of SPV_KHR_cooperative_matrix, which the oldest headers that we build with lack.
constexpr auto kMatrixCapability = static_cast<spv::Capability>(6022);
constexpr spv::Op kMatrixType = to_opcode(4456);
constexpr spv::Op kMatrixLoad = to_opcode(4457);
constexpr spv::Op kMatrixStore = to_opcode(4458);
constexpr spv::Op kMatrixMulAdd = to_opcode(4459);
// In a workgroup of 32.
constexpr uint32_t kMostSubgroups = 8;

int64_t factor_at(const Number* numbers, uint32_t lane, bool is_packed, bool is_signed) {
  const Element element{Kind::Int, is_packed ? 8U : 32U};
  const uint64_t bits = is_packed ? numbers->bits >> 8 * lane & element.mask() : numbers[lane].bits;
  return is_signed ? element.signed_value(bits) : static_cast<int64_t>(bits);
}

// A buffer of words that hold these floats. Gives a pointer to the word at `index`.
Id words_holding(Program& program, uint32_t count, uint32_t width, Id index) {
  const Value* held = program.blank(array_of(program, program.numeric(kUint32), count * width / 32), kUniformFrame);
  for (uint32_t at = 0; at < count; ++at) {
    // Every product and sum of these is exact.
    const double value = (program.random.below(9) - 4.0) / 2;
    held->numbers[at * width / 32].bits |= encode_float(value, width) << at * width % 32;
  }
  const Variable* buffer = add_word_buffer(program, *held);
  return program.emit(spv::OpAccessChain, program.types.pointer(buffer->storage, program.numeric(kUint32)),
                      {buffer->base, program.writer.word(0), index});
}

}  // namespace

bool add_integer_dot_product(Program& program) {
  Random& random = program.random;
  const bool is_packed = random.coin();
  const bool saturates = random.percent(40);
  const spv::Op plain = random.pick({spv::OpSDot, spv::OpUDot, spv::OpSUDot});
  const std::array is_signed = {plain != spv::OpUDot, plain == spv::OpSDot};
  const uint32_t lanes = is_packed ? 4 : draw_vector_lanes(program);
  const Element element = is_signed[0] ? kInt32 : kUint32;
  std::vector<Value*> given;
  for (const bool has_sign : is_signed) {
    // Only the last addition may overflow.
    const Range range = saturates && !is_packed ? Range::integers(has_sign ? -20'000 : 0, 20'000) : Range();
    given.push_back(operand(program, {program.numeric(has_sign ? kInt32 : kUint32, is_packed ? 1 : lanes), range}));
  }
  if (saturates) given.push_back(operand(program, {program.numeric(element)}));
  Value* result = program.derived(program.numeric(element), given);
  for (const Point point : program.points_of(result)) {
    uint64_t sum =
        saturates ? static_cast<uint64_t>(factor_at(program.at(given[2], point), 0, false, element.is_signed)) : 0;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      const auto factor = [&](size_t side) {
        return static_cast<uint64_t>(factor_at(program.at(given[side], point), lane, is_packed, is_signed[side]));
      };
      sum += factor(0) * factor(1);
    }
    const int64_t least = element.is_signed ? INT32_MIN : 0;
    if (saturates)
      sum = static_cast<uint64_t>(std::clamp(static_cast<int64_t>(sum), least, least + int64_t{UINT32_MAX}));
    program.at(result, point)->bits = sum & element.mask();
  }
  program.use(Feature::DotProduct);
  program.writer.require(is_packed ? spv::CapabilityDotProductInput4x8BitPacked : spv::CapabilityDotProductInputAll);
  Words operands;
  for (const Value* value : given) operands.push_back(value->id);
  if (is_packed) operands.push_back(spv::PackedVectorFormatPackedVectorFormat4x8Bit);
  program.define(result, saturates ? to_opcode(plain + Word{spv::OpSDotAccSat} - spv::OpSDot) : plain, operands);
  return true;
}

bool add_matrix_product(Program& program) {
  if (!program.is_in_step() || program.flow.frame != kInvocationFrame ||
      program.invention.features.has(Feature::CooperativeMatrices))
    return false;
  Writer& writer = program.writer;
  Random& random = program.random;
  program.use(Feature::CooperativeMatrices);
  writer.require(kMatrixCapability);
  writer.require("SPV_KHR_cooperative_matrix");
  const Word side = random.pick({8U, 16U});
  const Word sum_width = random.pick({16U, 32U});
  // `use` is 0 and 1 for the factors, and 2 for the sum.
  const auto type_for = [&](Word use) {
    const Type* scalar = program.numeric({Kind::Float, use == 2 ? sum_width : 16});
    return program.types.shared(
        kMatrixType, {scalar},
        {writer.word(spv::ScopeSubgroup), writer.word(side), writer.word(side), writer.word(use)});
  };
  const auto layout_for = [&](Word width) {
    return Words{writer.word(random.below(2)), writer.word(side * width / 32)};
  };
  Words operands;
  const Id factors = words_holding(program, side * side, 16, writer.word(0));
  for (const Word use : {0U, 1U})
    operands.push_back(program.emit(kMatrixLoad, type_for(use), joined({factors}, layout_for(16))));
  // Each subgroup stores a matrix of its own.
  const Id own =
      program.emit(spv::OpIMul, program.numeric(kUint32),
                   {built_in_lane(program, spv::BuiltInSubgroupId), writer.word(side * side * sum_width / 32)});
  const Id addend = draw_constant(program, type_for(2)->parts[0], Range::floats(-8, 8))->id;
  operands.push_back(program.emit(spv::OpCompositeConstruct, type_for(2), {addend}));
  Id sum = program.emit(kMatrixMulAdd, type_for(2), operands);
  if (random.coin()) sum = program.emit(random.pick({spv::OpFAdd, spv::OpFSub}), type_for(2), {sum, operands[2]});
  const Id target = words_holding(program, kMostSubgroups * side * side, sum_width, own);
  program.emit(kMatrixStore, joined({target, sum}, layout_for(sum_width)));
  return true;
}

}  // namespace morph::invent
