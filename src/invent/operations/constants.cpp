#include "invent/operations/constants.h"

#include <algorithm>

namespace morph::invent {
namespace {

uint64_t draw_integer(Program& program, Element element) {
  Random& random = program.random;
  if (random.percent(program.policy.small_ints)) {
    const uint64_t small = random.below(random.coin() ? 5 : 40);
    return element.is_signed && random.percent(30) ? 0 - small : small;
  }
  const uint64_t top = uint64_t{1} << (element.width - 1);
  const uint64_t bit = uint64_t{1} << random.below(element.width);
  const uint64_t any = random.next();
  return random.pick<uint64_t>({0, 1, ~uint64_t{0}, top, top - 1, top + 1, bit, bit - 1, bit + 1, 0 - bit, ~bit,
                                any % bit, any, any, any, any, any, any});
}

double draw_real(Program& program, uint32_t width) {
  Random& random = program.random;
  const double sign = random.percent(35) ? -1 : 1;
  if (random.percent(program.policy.ragged_floats)) return sign * 4 * static_cast<double>(random.next()) * 0x1p-64;
  switch (random.below(width == 16 ? 15 : 16)) {
    case 0:
    case 1:
    case 2:
      return sign * random.pick({0.0, 1.0, 1.0, 2.0, 0.5});
    case 3:
    case 4:
    case 5:
      return sign * random.between(1, 12);
    case 15:
      // Where conversions to integers and to half floats change their ways.
      return sign * random.pick({127.0, 128.0, 255.0, 256.0, 2048.0, 32768.0, 65504.0, 65536.0, 0x1p23, 0x1p24 - 1,
                                 0x1p31 - 128, 0x1p31, 0x1p32 - 256, 0x1p-14, 0x1p-24});
    default:
      return sign * random.between(1, 32) / 8;
  }
}

class ConstantMaker {
 public:
  ConstantMaker(Program& program, uint32_t specialised) : program_(program), specialised_(specialised) {}

  Value* make(const Type* type, const NumberSource& source) {
    Value* value = program_.blank(type, kUniformFrame);
    for (uint32_t index = 0; index < type->size(); ++index)
      value->numbers[index] = source(index, type->elements[index]);
    value->is_constant = true;
    value->id = declare(type, value->numbers.data());
    return value;
  }

 private:
  Id declare(const Type* type, const Number* numbers) {
    bool is_zero = true;
    for (uint32_t index = 0; index < type->size(); ++index) {
      is_zero &= bits_of(numbers[index], type->elements[index]) == 0;
    }
    if (is_zero && program_.random.percent(program_.policy.nulls * (type->is_scalar() ? 2 : 4))) {
      return program_.writer.declare_once(spv::OpConstantNull, type, {});
    }
    if (type->is_scalar()) {
      const uint64_t bits = bits_of(*numbers, type->element());
      return program_.random.percent(specialised_) ? specialised(type, bits)
                                                   : program_.writer.scalar(type->element(), bits);
    }
    const uint32_t spec_ids = program_.spec_ids;
    Words parts;
    for (const Type* part : type->parts) {
      parts.push_back(declare(part, numbers));
      numbers += part->size();
    }
    const spv::Op opcode = program_.spec_ids != spec_ids ? spv::OpSpecConstantComposite : spv::OpConstantComposite;
    return program_.writer.declare_once(opcode, type, parts);
  }

  Id specialised(const Type* type, uint64_t bits) {
    const Element element = type->element();
    program_.use(Feature::Specialisation);
    const uint32_t spec_id = program_.spec_ids++;
    if (program_.random.coin()) {
      program_.invention.inputs.specialisations[spec_id] = bits;
      bits = bits_of(draw_number(program_, element, {}), element);
    }
    Writer& writer = program_.writer;
    const Id id = element.kind == Kind::Bool
                      ? writer.declare(bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse, type, {})
                      : writer.declare(spv::OpSpecConstant, type, literal_of(element, bits));
    writer.decorate(id, spv::DecorationSpecId, {spec_id});
    return id;
  }

  Program& program_;
  uint32_t specialised_;
};

// Zeroes the whole value or some of its parts, at any depth.
void choose_zeros(Program& program, const Type* type, std::vector<bool>& zeros) {
  const bool is_zero = program.random.percent(program.policy.nulls);
  if (is_zero || type->is_scalar()) {
    zeros.insert(zeros.end(), type->size(), is_zero);
  } else {
    for (const Type* part : type->parts) choose_zeros(program, part, zeros);
  }
}

}  // namespace

Number number_of(Element element, double value) {
  if (element.kind == Kind::Float) return {0, Bounded::of(representable(value, element.width), element.width)};
  return {static_cast<uint64_t>(static_cast<int64_t>(value)) & element.mask()};
}

uint64_t bits_of(const Number& number, Element element) {
  return element.kind == Kind::Float ? encode_float(number.real.value, element.width) : number.bits;
}

Number draw_number(Program& program, Element element, const Range& range) {
  Random& random = program.random;
  if (element.kind == Kind::Bool) return {range.is_everything() ? random.below(2) : range.low};
  if (element.kind == Kind::Int) {
    const Number number{draw_integer(program, element) & element.mask()};
    if (range.admits(number, element)) return number;
    const uint64_t extent = range.extent(element);
    const uint64_t any = random.next() % (extent + 1);
    return {(range.low + random.pick<uint64_t>({0, extent, any, any, any, any})) & element.mask()};
  }
  const Number number = number_of(element, draw_real(program, element.width));
  if (range.admits(number, element)) return number;
  // Every range has sixteenths at its ends.
  const double from = std::max(range.from, -8.0);
  const double to = std::min(range.to, from + 16);
  const double value = from + random.between(0, static_cast<uint32_t>((to - from) * 16)) / 16.0;
  return number_of(element, std::abs(value) >= range.gap ? value : to);
}

Value* constant(Program& program, const Type* type, const NumberSource& source) {
  return ConstantMaker(program, program.policy.specialised / (type->size() > 4 ? 4 : 1)).make(type, source);
}

Value* fixed_constant(Program& program, const Type* type, const NumberSource& source) {
  return ConstantMaker(program, 0).make(type, source);
}

Value* draw_constant(Program& program, const Type* type, const Range& range) {
  std::vector<bool> zeros;
  choose_zeros(program, type, zeros);
  const bool is_splat = !type->is_aggregate() && program.random.percent(30);
  const bool is_diagonal = is_splat && type->columns > 1;
  const Number first = draw_number(program, type->element(), range);
  return constant(program, type, [&](uint32_t index, Element element) {
    const Number zero = number_of(element, 0);
    const bool wants_zero = zeros[index] || (is_diagonal && index / type->rows != index % type->rows);
    if (wants_zero && range.admits(zero, element)) return zero;
    return is_splat ? first : draw_number(program, element, range);
  });
}

Value* integer_constant(Program& program, const Type* type, uint64_t bits) {
  return fixed_constant(program, type, [&](uint32_t, Element element) { return Number{bits & element.mask()}; });
}

Value* float_constant(Program& program, const Type* type, double value) {
  return fixed_constant(program, type, [&](uint32_t, Element element) { return number_of(element, value); });
}

Value* unknown_value(Program& program, const Type* type) {
  Value* value = program.blank(type, program.flow.frame, type->holds(Kind::Float) ? Trust::Loose : Trust::Opaque);
  std::ranges::fill(value->numbers, number_of(type->element(), 1));
  return value;
}

Id undefined_value(Program& program, const Type* type) {
  program.use(Feature::Undefs);
  return program.writer.declare_once(spv::OpUndef, type, {});
}

}  // namespace morph::invent
