#include "invent/operations/composites.h"

#include <algorithm>
#include <numeric>

#include "invent/operations/constants.h"
#include "invent/operations/operands.h"

namespace morph::invent {
namespace {

// The parts of an aggregate that holds a float must be Known, or the float would not be.
Trust trust_of_parts(const Type* type, Trust trust) {
  return type->is_aggregate() && type->holds(Kind::Float) ? Trust::Known : trust;
}

struct LiteralPath {
  const Type* type = nullptr;
  Words indices;
  uint32_t start = 0;
};

// To a part of the wanted type or, if that is null, to any.
LiteralPath draw_path(Program& program, const Type* whole, const Type* wanted) {
  LiteralPath path{whole};
  do {
    uint32_t part = program.random.below(path.type->part_count());
    while (wanted != nullptr && !path.type->parts[part]->contains(wanted)) part = (part + 1) % path.type->part_count();
    path.indices.push_back(part);
    path.start += path.type->start_of(part);
    path.type = path.type->parts[part];
  } while (wanted != nullptr ? path.type != wanted : !path.type->is_scalar() && program.random.coin());
  return path;
}

// Null if nothing holds it.
const Type* draw_container(Program& program, const Type* type) {
  if (type->is_scalar()) return program.numeric(type->element(), draw_vector_lanes(program));
  if (!type->is(spv::OpTypeVector) || !type->holds(Kind::Float) || !program.policy.has(Feature::Matrices))
    return nullptr;
  program.use(Feature::Matrices);
  return program.numeric(type->element(), type->rows, draw_vector_lanes(program));
}

bool draws_dynamic_lane(Program& program, const Type* type) {
  return type->is(spv::OpTypeVector) && program.random.percent(program.policy.dynamic_indices / 4);
}

Value* inserted(Program& program, Value* whole, Value* part, uint32_t start, Value* index) {
  Value* result = program.derived(whole->type, {whole, part, index != nullptr ? index : part});
  for (const Point point : program.points_of(result)) {
    Number* numbers = program.at(result, point);
    std::copy_n(program.at(whole, point), whole->type->size(), numbers);
    const uint64_t at = index != nullptr ? program.at(index, point)->bits : start;
    std::copy_n(program.at(part, point), part->type->size(), numbers + at);
  }
  program.carry(part);
  return result;
}

Value* undefined_stand_in(Program& program, const Type* type) {
  Value* value = program.blank(type, kUniformFrame);
  value->id = undefined_value(program, type);
  return value;
}

bool draws_undef(Program& program) { return program.policy.has(Feature::Undefs) && program.random.percent(60); }

// The scalars and vectors of the policy that have as many bits.
std::vector<const Type*> types_as_large(Program& program, const Type* type) {
  std::vector<const Type*> found;
  const uint32_t bits = type->element().width * type->rows;
  const auto consider = [&](Element element) {
    const uint32_t lanes = bits / element.width;
    if (lanes * element.width != bits || lanes > 4) return;
    const Type* other = program.numeric(element, lanes);
    const bool divides = std::max(lanes, type->rows) % std::min(lanes, type->rows) == 0;
    if (other != type && divides) found.push_back(other);
  };
  for (const uint32_t width : program.policy.int_widths) {
    for (const bool is_signed : {false, true}) consider({Kind::Int, width, is_signed});
  }
  if (program.random.percent(program.policy.floats + 10)) {
    for (const uint32_t width : program.policy.float_widths) consider({Kind::Float, width});
  }
  return found;
}

bool reinterpret(const Number* from, const Type* source, Number* to, const Type* type) {
  const Element given = source->element();
  const Element wanted = type->element();
  std::array<uint64_t, 4> words = {};
  for (uint32_t lane = 0; lane < source->rows; ++lane) {
    if (given.kind == Kind::Float && !from[lane].real.has_certain_bits()) return false;
    words[lane * given.width / 64] |= bits_of(from[lane], given) << lane * given.width % 64;
  }
  for (uint32_t lane = 0; lane < type->rows; ++lane) {
    const uint64_t bits = words[lane * wanted.width / 64] >> lane * wanted.width % 64 & wanted.mask();
    to[lane] = wanted.kind == Kind::Float ? Number{0, decode_float(bits, wanted.width)} : Number{bits};
    if (to[lane].real.is_refused()) return false;
  }
  return true;
}

// Operands whose bits, as the other type, are ordinary floats or are certain.
Range range_for_bitcast(Element from, Element to) {
  if (from.kind == Kind::Float) return Range::floats(-0x1p64, 0x1p64, 0.0625);
  if (to.kind != Kind::Float || to.width < from.width) return {};
  const uint32_t shift = to.width - from.width;
  return {encode_float(0.125, to.width) >> shift, encode_float(16, to.width) >> shift};
}

}  // namespace

Value* construct_from(Program& program, const Type* type, const std::vector<Value*>& parts) {
  Value* result = program.derived(type, parts);
  for (const Point point : program.points_of(result)) {
    Number* next = program.at(result, point);
    for (const Value* part : parts) next = std::copy_n(program.at(part, point), part->type->size(), next);
  }
  Words ids;
  for (Value* part : parts) {
    ids.push_back(part->id);
    if (part->trust == result->trust || result->trust != Trust::Loose) program.carry(part);
  }
  return program.define(result, spv::OpCompositeConstruct, ids);
}

Value* construct(Program& program, const Type* type, Trust trust) {
  if (type->is_scalar()) return nullptr;
  const bool is_vector = type->is(spv::OpTypeVector);
  const bool is_splat = !type->is(spv::OpTypeStruct) && program.random.percent(is_vector ? 25 : 10);
  std::vector<Value*> parts;
  for (uint32_t filled = 0; filled < type->size(); filled += parts.back()->type->size()) {
    const Type* part = type->parts[parts.size()];
    if (is_vector && !is_splat && program.random.percent(35)) {
      part = program.numeric(type->element(), program.random.between(1, type->rows - std::max(filled, 1U)));
    }
    parts.push_back(is_splat && filled != 0 ? parts[0] : operand(program, {part, {}, trust_of_parts(type, trust)}));
  }
  return construct_from(program, type, parts);
}

Value* extract(Program& program, const Type* type, Trust trust) {
  Value* whole = recent(program, [&](const Value& each) {
    return each.trust <= trust && each.type != type && each.type->contains(type);
  });
  if (whole != nullptr) {
    whole = taken(program, whole);
  } else if (const Type* container = draw_container(program, type)) {
    whole = operand(program, {container, {}, trust});
  } else {
    return nullptr;
  }
  const LiteralPath path = draw_path(program, whole->type, type);
  Value* index = draws_dynamic_lane(program, whole->type) ? index_below(program, whole->type->rows) : nullptr;
  Value* result = program.derived(type, {whole, index != nullptr ? index : whole});
  for (const Point point : program.points_of(result)) {
    const uint64_t start = index != nullptr ? program.at(index, point)->bits : path.start;
    std::copy_n(program.at(whole, point) + start, type->size(), program.at(result, point));
  }
  return index != nullptr ? program.define(result, spv::OpVectorExtractDynamic, {whole->id, index->id})
                          : program.define(result, spv::OpCompositeExtract, joined({whole->id}, path.indices));
}

Value* insert(Program& program, const Type* type, Trust trust) {
  if (type->is_scalar()) return nullptr;
  const LiteralPath path = draw_path(program, type, nullptr);
  const Trust worst = std::min(trust_of_parts(type, trust), Trust::Opaque);
  Value* part = operand(program, {path.type, {}, worst});
  Value* whole = operand(program, {type, {}, worst});
  Value* index = draws_dynamic_lane(program, type) ? index_below(program, type->rows) : nullptr;
  Value* result = inserted(program, whole, part, path.start, index);
  return index != nullptr ? program.define(result, spv::OpVectorInsertDynamic, {whole->id, part->id, index->id})
                          : program.define(result, spv::OpCompositeInsert, joined({part->id, whole->id}, path.indices));
}

Value* insert_all(Program& program, const Type* type, Trust trust) {
  if (type->is_scalar() || type->part_count() > 4) return nullptr;
  Words order(type->part_count());
  std::iota(order.begin(), order.end(), 0U);
  if (program.random.coin()) program.random.shuffle(order);
  Value* whole = draws_undef(program) ? undefined_stand_in(program, type) : draw_constant(program, type);
  if (!whole->is_constant && !type->is_aggregate() && program.random.percent(25)) {
    whole->id =
        program.emit(spv::OpCompositeConstruct, type, Words(order.size(), undefined_value(program, type->parts[0])));
  }
  for (const Word index : order) {
    Value* part = operand(program, {type->parts[index], {}, std::min(trust_of_parts(type, trust), Trust::Opaque)});
    const Words operands = {part->id, whole->id, index};
    whole = inserted(program, whole, part, type->start_of(index), nullptr);
    whole->is_constant = false;
    whole->id = program.emit(spv::OpCompositeInsert, type, operands);
  }
  return program.offer(whole);
}

Value* shuffle(Program& program, const Type* type, Trust trust) {
  if (!type->is(spv::OpTypeVector)) return nullptr;
  const auto source = [&] {
    Value* value = recent(program, [&](const Value& each) {
      return each.trust <= trust && each.type->is(spv::OpTypeVector) && each.type->element() == type->element();
    });
    if (value != nullptr && program.random.percent(70)) return taken(program, value);
    return operand(program, {program.numeric(type->element(), draw_vector_lanes(program)), {}, trust});
  };
  Value* first = source();
  Value* second = program.random.coin() ? first : source();
  const uint32_t split = first->type->rows;
  Words lanes;
  while (lanes.size() < type->rows) lanes.push_back(program.random.below(split + second->type->rows));
  Value* result = program.derived(type, {first, second});
  for (const Point point : program.points_of(result)) {
    std::ranges::transform(lanes, program.at(result, point), [&](Word lane) {
      return lane < split ? program.at(first, point)[lane] : program.at(second, point)[lane - split];
    });
  }
  return program.define(result, spv::OpVectorShuffle, joined({first->id, second->id}, lanes));
}

Value* select(Program& program, const Type* type, Trust trust) {
  const bool takes_any_type = program.policy.has_version(4);
  if (!type->is_scalar_or_vector() && !takes_any_type) return nullptr;
  const Trust worst = type->holds(Kind::Float) ? Trust::Known : std::min(trust, Trust::Opaque);
  const bool is_by_lane = type->is(spv::OpTypeVector) && (!takes_any_type || program.random.coin());
  Value* test = is_by_lane || program.random.percent(20)
                    ? operand(program, {program.numeric(kBoolean, is_by_lane ? type->rows : 1), {}, worst})
                    : condition(program);
  const bool is_decided = !is_by_lane && test->trust == Trust::Known && !varies(program, test);
  // The true side comes first.
  std::array<Value*, 2> sides = {};
  for (size_t side = 0; side < 2; ++side) {
    const bool is_never_taken = is_decided && program.at(test, program.flow.active[0])->bits == side;
    sides[side] = is_never_taken && draws_undef(program) ? undefined_stand_in(program, type)
                                                         : operand(program, {type, {}, worst});
    if (!is_decided && !is_by_lane) program.carry(sides[side]);
  }
  Value* result = program.derived(type, {test, sides[0], sides[1]});
  for (const Point point : program.points_of(result)) {
    for (uint32_t index = 0; index < type->size(); ++index) {
      const Value* side = sides[program.at(test, point)[is_by_lane ? index : 0].bits != 0 ? 0 : 1];
      program.at(result, point)[index] = program.at(side, point)[index];
    }
  }
  if (sides[0]->id != sides[1]->id && !type->holds(Kind::Bool)) program.carry(test);
  return program.define(result, spv::OpSelect, {test->id, sides[0]->id, sides[1]->id});
}

Value* bitcast(Program& program, const Type* type, Trust trust) {
  if (!type->is_scalar_or_vector() || type->holds(Kind::Bool)) return nullptr;
  const std::vector<const Type*> sources = types_as_large(program, type);
  if (sources.empty()) return nullptr;
  const Type* source = program.random.pick(sources);
  const bool has_floats = source->holds(Kind::Float) || type->holds(Kind::Float);
  Value* from = operand(
      program, {source, range_for_bitcast(source->element(), type->element()), has_floats ? Trust::Known : trust});
  Value* result = program.derived(type, {from});
  for (const Point point : program.points_of(result)) {
    if (!reinterpret(program.at(from, point), source, program.at(result, point), type)) return nullptr;
  }
  program.carry(from);
  return program.define(result, spv::OpBitcast, {from->id});
}

Value* copy_object(Program& program, const Type* type, Trust trust) {
  Value* from = operand(program, {type, {}, trust});
  program.carry(from);
  return program.define(program.copy_of(*from), spv::OpCopyObject, {from->id});
}

}  // namespace morph::invent
