#include "invent/statements/special_floats.h"

#include "invent/statements/inputs.h"

namespace morph::invent {
namespace {

Id special_operand(Program& program, uint32_t lanes) {
  constexpr Word kInfinity = 0x7f80'0000;
  constexpr Word kQuietNan = 0x7fc0'0000;
  constexpr Word kOne = 0x3f80'0000;
  constexpr Word kLargestDenormal = 0x007f'ffff;
  const NumberSource source = [&](uint32_t, Element) {
    Random& random = program.random;
    Word bits = random.pick({0U, 0U, 0U, kInfinity, kInfinity, kQuietNan, kOne});
    if (program.policy.has(Feature::DenormPreserve) && random.percent(30)) bits = random.pick({1U, kLargestDenormal});
    return Number{bits | random.below(2) << 31};
  };
  const Type* floats = program.numeric(kFloat32, lanes);
  if (!program.random.percent(program.policy.constants + 15)) {
    return program.emit(spv::OpBitcast, floats,
                        {read_input_from(program, program.numeric(kUint32, lanes), source)->id});
  }
  Words parts;
  while (parts.size() < lanes) parts.push_back(program.writer.scalar(kFloat32, source(0, kUint32).bits));
  return lanes == 1 ? parts[0] : program.writer.declare_once(spv::OpConstantComposite, floats, parts);
}

}  // namespace

bool add_special_floats(Program& program) {
  Random& random = program.random;
  const uint32_t lanes = random.pick(program.policy.lanes);
  const Type* floats = program.numeric(kFloat32, lanes);
  const Type* booleans = program.numeric(kBoolean, lanes);
  const Type* words = program.numeric(kUint32, lanes);
  const Id first = special_operand(program, lanes);
  const Id second = random.percent(20) ? first : special_operand(program, lanes);
  if (random.percent(40)) {
    const spv::Op test = to_opcode(random.between(spv::OpFOrdEqual, spv::OpFUnordGreaterThanEqual));
    Value* answer = program.blank(booleans, kUniformFrame, Trust::Loose);
    if (random.percent(80)) return program.define(answer, test, {first, second}) != nullptr;
    return program.define(answer, random.pick({spv::OpIsNan, spv::OpIsInf}), {first}) != nullptr;
  }
  const spv::Op opcode = random.pick({spv::OpFAdd, spv::OpFSub, spv::OpFMul, spv::OpFNegate});
  const Id result = program.emit(opcode, floats, opcode == spv::OpFNegate ? Words{first} : Words{first, second});
  program.writer.decorate(result, spv::DecorationNoContraction);
  // The bits of a NaN are open.
  const Words choice = {program.emit(spv::OpIsNan, booleans, {result}), integer_constant(program, words, 7)->id,
                        program.emit(spv::OpBitcast, words, {result})};
  return program.define(program.blank(words, kUniformFrame, Trust::Loose), spv::OpSelect, choice) != nullptr;
}

}  // namespace morph::invent
