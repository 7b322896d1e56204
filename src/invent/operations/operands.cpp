#include "invent/operations/operands.h"

#include <algorithm>
#include <bit>

#include "invent/operations/apply.h"
#include "invent/operations/constants.h"
#include "invent/statements/inputs.h"
#include "invent/statements/statements.h"

namespace morph::invent {
namespace {

constexpr size_t kRecentValues = 24;

template <typename Visit>
void for_each_number(const Program& program, const Value* value, Visit visit) {
  for (const Point point : program.points_of(value)) {
    for (const Number& number : std::span(program.at(value, point), value->type->size())) visit(number);
  }
}

bool lies_in(const Program& program, const Value* value, const Range& range) {
  if (range.is_everything()) return true;
  bool is_inside = value->trust == Trust::Known;
  for_each_number(program, value, [&](const Number& n) { is_inside &= range.admits(n, value->type->element()); });
  return is_inside;
}

// No float is Opaque, so no value that holds one is.
Trust worst_trust(const Wish& wish) {
  if (!wish.range.is_everything()) return Trust::Known;
  const bool may_be_loose = wish.trust == Trust::Loose && !wish.type->is_aggregate();
  return wish.type->holds(Kind::Float) && !may_be_loose ? Trust::Known : wish.trust;
}

bool has_wished_type(const Value& value, const Wish& wish) {
  if (value.type == wish.type) return true;
  if (!wish.takes_either_sign || !value.type->is_scalar_or_vector() || value.type->rows != wish.type->rows)
    return false;
  const Element element = value.type->element();
  return Element{element.kind, element.width, !element.is_signed} == wish.type->element();
}

Value* with_integer(Program& program, Operation::Code code, Value* value, uint64_t bits) {
  return operate(program, code, value->type, {value, integer_constant(program, value->type, bits)});
}

Value* with_float(Program& program, Operation::Code code, Value* value, double number) {
  if (value == nullptr) return nullptr;
  return operate(program, code, value->type, {value, float_constant(program, value->type, number)});
}

// To between 0 and `extent`, which is neither 0 nor the whole of the type.
Value* narrowed(Program& program, Value* value, uint64_t extent, uint64_t largest) {
  const bool is_unsigned = !value->type->element().is_signed;
  const uint64_t mask = std::bit_floor(extent + 1) - 1;
  switch (is_unsigned || program.policy.has(Feature::MixedSigns) ? program.random.below(6) : 5) {
    case 0:
      return with_integer(program, spv::OpShiftRightLogical, value,
                          static_cast<uint64_t>(std::countl_zero(mask) - std::countl_zero(largest)));
    case 1:
      if (is_unsigned) return with_integer(program, spv::OpUDiv, value, largest / (extent + 1) + 1);
      return with_integer(program, GLSLstd450UMin, value, extent);
    case 2:
    case 3:
      if (is_unsigned) return with_integer(program, spv::OpUMod, value, extent + 1);
      [[fallthrough]];
    default:
      return with_integer(program, spv::OpBitwiseAnd, value, mask);
  }
}

Value* fitted_integer(Program& program, Value* value, const Range& range) {
  const uint64_t extent = range.extent(value->type->element());
  uint64_t least = ~uint64_t{0};
  uint64_t largest = 0;
  for_each_number(program, value, [&](const Number& number) {
    least = std::min(least, number.bits);
    largest = std::max(largest, number.bits);
  });
  if (largest - least <= extent) {
    return program.random.coin() ? with_integer(program, spv::OpISub, value, least - range.low)
                                 : with_integer(program, spv::OpIAdd, value, range.low - least);
  }
  if (extent == 0) return nullptr;
  Value* small = narrowed(program, value, extent, largest);
  return range.low == 0 ? small : with_integer(program, spv::OpIAdd, small, range.low);
}

Value* fitted_float(Program& program, Value* value, const Range& range) {
  double least = 0;
  double largest = 0;
  for_each_number(program, value, [&](const Number& number) {
    least = std::min(least, number.real.low());
    largest = std::max({largest, number.real.high(), -number.real.low()});
  });
  const double to = std::min(range.to, 64.0);
  if (range.gap == 0 && range.from < 0) {
    if (program.random.percent(35)) {
      Value* low = float_constant(program, value->type, std::max(range.from, -64.0) / 2);
      return operate(program, GLSLstd450FClamp, value->type,
                     {value, low, float_constant(program, value->type, to / 2)});
    }
    const double scale = std::ldexp(1.0, -1 - std::ilogb(largest / std::min(to, -range.from)));
    return with_float(program, spv::OpFMul, value, scale);
  }
  const double from = std::max(range.from, range.gap) + 0.125;
  if (largest > to) return nullptr;
  switch (program.random.below(3)) {
    case 0:
      return with_float(program, GLSLstd450FMax, value, from);
    case 1:
      return with_float(program, spv::OpFAdd, operate(program, GLSLstd450FAbs, value->type, {value}), from);
    default:
      return with_float(program, spv::OpFAdd, value, from - std::floor(least));
  }
}

Value* made_to_order(Program& program, const Type* type, Trust trust) {
  ++program.operand_depth;
  Value* value = produce(program, type, trust);
  --program.operand_depth;
  return value;
}

const Type* draw_matrix(Program& program) {
  program.use(Feature::Matrices);
  const Element element = draw_element(program, Kind::Float);
  const uint32_t rows = draw_vector_lanes(program);
  return program.numeric(element, rows, draw_vector_lanes(program));
}

bool draws_matrix(Program& program) {
  return program.policy.has(Feature::Matrices) && program.random.percent(program.policy.floats / 4);
}

const Type* new_aggregate(Program& program, uint32_t levels) {
  constexpr uint32_t kMostScalars = 18;
  Random& random = program.random;
  const auto draw_part = [&] {
    if (levels > 0 && random.percent(35)) return new_aggregate(program, levels - 1);
    return draws_matrix(program) ? draw_matrix(program) : draw_scalar_or_vector(program);
  };
  std::vector<const Type*> parts = {draw_part()};
  if (random.coin()) {
    parts.resize(std::clamp(kMostScalars / parts[0]->size(), 1U, random.pick({1U, 2U, 2U, 3U, 4U, 4U, 5U, 8U})),
                 parts[0]);
    return program.types.distinct(spv::OpTypeArray, parts);
  }
  uint32_t size = parts[0]->size();
  for (uint32_t more = random.below(4); more > 0; --more) {
    const Type* part = draw_part();
    size += part->size();
    if (size <= kMostScalars) parts.push_back(part);
  }
  return program.types.distinct(spv::OpTypeStruct, parts);
}

}  // namespace

bool satisfies(const Program& program, const Value* value, const Wish& wish) {
  return has_wished_type(*value, wish) && value->trust <= worst_trust(wish) && lies_in(program, value, wish.range);
}

Value* fitted(Program& program, Value* value, const Wish& wish) {
  if (lies_in(program, value, wish.range)) return value;
  if (value->trust == Trust::Known && value->type->is_scalar_or_vector() && program.random.percent(80)) {
    const bool is_float = value->type->element().kind == Kind::Float;
    value = is_float ? fitted_float(program, value, wish.range) : fitted_integer(program, value, wish.range);
    if (value != nullptr && lies_in(program, value, wish.range)) return value;
  }
  return read_input(program, wish.type, wish.range);
}

Value* recent(Program& program, const std::function<bool(const Value&)>& fits) {
  const std::vector<Value*>& pool = program.function.pool;
  for (size_t age = 0; age < std::min(pool.size(), kRecentValues); ++age) {
    Value* value = pool[pool.size() - 1 - age];
    if (fits(*value) && program.random.percent(value->is_unseen ? 80 : 20)) return value;
  }
  return nullptr;
}

Value* taken(Program& program, Value* value) {
  if (value->home == 0 || program.random.percent(15)) return value;
  Value* loaded = program.copy_of(*value);
  loaded->home = value->home;
  program.carry(value);
  return program.define(loaded, spv::OpLoad, {value->home});
}

Value* operand(Program& program, const Wish& wish) {
  Random& random = program.random;
  if (random.percent(program.policy.constants)) return draw_constant(program, wish.type, wish.range);
  const Trust trust = worst_trust(wish);
  const bool may_order = program.operand_depth < program.policy.operand_depth &&
                         program.spent < program.policy.instructions && !program.flow.is_dead;
  Value* value = nullptr;
  if (!may_order || random.percent(65)) {
    value = recent(program, [&](const Value& each) { return each.trust <= trust && has_wished_type(each, wish); });
    if (value != nullptr) value = taken(program, value);
  }
  if (value == nullptr && may_order) value = made_to_order(program, wish.type, trust);
  return value != nullptr ? fitted(program, value, wish) : read_input(program, wish.type, wish.range);
}

bool varies(const Program& program, const Value* value) {
  const uint64_t first = program.at(value, program.flow.active[0])->bits;
  return std::ranges::any_of(program.points_of(value), [&](Point at) { return program.at(value, at)->bits != first; });
}

bool keeps_in_step(const Program& program, const Value* value) {
  return program.is_in_step() && std::ranges::all_of(program.points_of(value), [&](Point point) {
           return program.at(value, point)->bits == program.at(value, program.peer(point, 0))->bits;
         });
}

Value* condition(Program& program) {
  Random& random = program.random;
  const Type* boolean = program.numeric(kBoolean);
  if (random.percent(12)) return operand(program, {boolean});
  Value* value = recent(program, [&](const Value& each) {
    return each.type == boolean && each.trust == Trust::Known && varies(program, &each);
  });
  if (value != nullptr) return taken(program, value);
  value = made_to_order(program, boolean, Trust::Known);
  if (value != nullptr && (varies(program, value) || random.percent(15))) return value;

  const auto is_candidate = [&](const Value& each) {
    return each.type->is_scalar() && each.type->holds(Kind::Int) && each.trust == Trust::Known &&
           varies(program, &each);
  };
  Value* number = recent(program, is_candidate);
  if (number == nullptr) number = read_varying_input(program, program.numeric(draw_element(program, Kind::Int)));
  // An equality with one of its numbers holds at some points and, as it varies, fails at others.
  const spv::Op less = number->type->element().is_signed ? spv::OpSLessThan : spv::OpULessThan;
  const spv::Op test = random.pick({spv::OpIEqual, spv::OpINotEqual, less, less});
  return operate(program, test, boolean, {number, constant_near(program, number, number->type)});
}

Value* index_below(Program& program, uint32_t count) {
  Element element = draw_element(program, Kind::Int);
  if (program.random.percent(70)) element.width = 32;
  const Type* type = program.numeric(element);
  if (!program.random.percent(program.policy.dynamic_indices)) {
    return integer_constant(program, type, program.random.below(count));
  }
  Value* index = operand(program, {type, Range::integers(0, count - 1), Trust::Known, true});
  program.carry(index);
  return index;
}

uint32_t draw_vector_lanes(Program& program) {
  const uint32_t lanes = program.random.pick(program.policy.lanes);
  return lanes > 1 ? lanes : program.policy.lanes.back();
}

Element draw_element(Program& program, Kind kind) {
  if (kind == Kind::Bool) return kBoolean;
  if (kind == Kind::Float) return {kind, program.random.pick(program.policy.float_widths)};
  return {kind, program.random.pick(program.policy.int_widths), program.random.percent(program.policy.signed_ints)};
}

const Type* draw_scalar_or_vector(Program& program) {
  Random& random = program.random;
  const Kind kind = random.percent(8) ? Kind::Bool : random.percent(program.policy.floats) ? Kind::Float : Kind::Int;
  const Element element = draw_element(program, kind);
  return program.numeric(element, random.pick(program.policy.lanes));
}

const Type* draw_aggregate(Program& program) {
  if (program.random.below(program.aggregates.size() + 1) != 0) return program.random.pick(program.aggregates);
  return program.aggregates.emplace_back(new_aggregate(program, 2));
}

const Type* draw_type(Program& program) {
  Random& random = program.random;
  if (random.percent(55)) {
    const Value* value = recent(program, [](const Value& each) { return each.is_unseen; });
    if (value != nullptr) return value->type;
  }
  if (random.percent(12)) return draw_aggregate(program);
  return draws_matrix(program) ? draw_matrix(program) : draw_scalar_or_vector(program);
}

}  // namespace morph::invent
