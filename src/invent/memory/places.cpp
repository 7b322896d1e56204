#include "invent/memory/places.h"

#include <algorithm>

#include "invent/memory/layout.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage.h"

namespace morph::invent {
namespace {

// The address is loaded anew each time, and may pass through a variable as in a front end's output.
Id addressed_block(Program& program, const Variable& variable) {
  const Place source = whole_of(program, variable.address);
  const Id address = program.emit(spv::OpLoad, source.type, {source.pointer});
  const Type* pointer = program.types.pointer(variable.storage, variable.block);
  const Id block = program.emit(source.type->is_scalar() ? spv::OpConvertUToPtr : spv::OpBitcast, pointer, {address});
  if (program.random.percent(70)) return block;
  const Id local = program.local_variable(pointer);
  program.writer.decorate(local, spv::DecorationAliasedPointer);
  program.emit(spv::OpStore, {local, block});
  return program.emit(spv::OpLoad, pointer, {local});
}

// Before legalisation, a front end for HLSL keeps a buffer in a local variable as it would any other value.
Id base_of(Program& program, const Variable& variable) {
  if (variable.address != nullptr) return addressed_block(program, variable);
  if (variable.block == nullptr || !program.policy.has(Feature::BeforeLegalisation)) return variable.base;
  program.use(Feature::BeforeLegalisation);
  const Type* pointer = program.types.pointer(variable.storage, variable.block);
  const Id alias = program.local_variable(pointer);
  program.emit(spv::OpStore, {alias, variable.base});
  return program.emit(spv::OpLoad, pointer, {alias});
}

Words leading_indices(Program& program, const Variable& variable) {
  Words indices;
  if (variable.member) indices.push_back(program.writer.scalar(kInt32, *variable.member));
  if (variable.row != Variable::Row::None) indices.push_back(row_index(program, variable.row));
  return indices;
}

void follow_indices(Program& program, Place& place, Words& indices) {
  if (indices.empty()) return;
  const spv::Op opcode = program.random.percent(program.policy.hints) ? spv::OpInBoundsAccessChain : spv::OpAccessChain;
  const Type* pointer = program.types.pointer(place.variable->storage, place.type);
  place.pointer = program.emit(opcode, pointer, joined({place.pointer}, indices));
  indices.clear();
}

uint64_t first_scalar(const Program& program, const Place& place, Point point) {
  uint64_t start = place.start;
  for (const Place::Step& step : place.steps) start += program.at(step.index, point)->bits * step.stride;
  return start;
}

Words memory_operands(Program& program, const Place& place) {
  if (place.variable->address != nullptr) {
    return {spv::MemoryAccessAlignedMask, std::ranges::max(place.type->elements, {}, &Element::width).width / 8};
  }
  if (place.variable->storage == spv::StorageClassInput || !program.random.percent(program.policy.hints / 5)) return {};
  return {program.random.pick<Word>(
      {spv::MemoryAccessMaskNone, spv::MemoryAccessVolatileMask, spv::MemoryAccessNontemporalMask})};
}

}  // namespace

Place whole_of(Program& program, Variable* variable) {
  return draw_place(program, variable, variable->type->without_layout());
}

Place draw_place(Program& program, Variable* variable, const Type* wanted) {
  Random& random = program.random;
  Place place{variable, base_of(program, *variable), variable->type};
  Words indices = leading_indices(program, *variable);
  while (wanted != nullptr ? place.value_type() != wanted : !place.type->is_scalar() && random.percent(75)) {
    if (random.percent(20)) follow_indices(program, place, indices);
    const Type* whole = place.type;
    uint32_t part = 0;
    if (whole->is(spv::OpTypeStruct)) {
      part = random.below(whole->part_count());
      while (wanted != nullptr && !whole->parts[part]->contains(wanted)) part = (part + 1) % whole->part_count();
      place.start += whole->start_of(part);
      indices.push_back(program.writer.scalar(kInt32, part));
    } else {
      place.steps.push_back({index_below(program, whole->part_count()), whole->parts[0]->size()});
      indices.push_back(place.steps.back().index->id);
    }
    place.type = whole->parts[part];
  }
  follow_indices(program, place, indices);
  return place;
}

Variable* draw_variable(Program& program, const std::function<bool(const Variable&)>& fits) {
  std::vector<Variable*> found;
  for (const auto* list : {&program.globals, &program.function.locals}) {
    std::ranges::copy_if(*list, std::back_inserter(found), [&](const Variable* variable) { return fits(*variable); });
  }
  return found.empty() ? nullptr : program.random.pick(found);
}

bool may_write(const Program& program, const Variable& variable) {
  const Contents& contents = *variable.contents;
  return contents.is_writable && (contents.held.frame == program.flow.frame || contents.held.trust == Trust::Opaque);
}

Trust trust_taken_by(const Variable& variable) {
  return variable.type->holds(Kind::Float) ? Trust::Known : Trust::Opaque;
}

Value* content_of(Program& program, const Place& place) {
  std::vector<Value*> sources = {&place.variable->contents->held};
  for (const Place::Step& step : place.steps) sources.push_back(step.index);
  Value* value = program.derived(place.value_type(), sources);
  for (const Point point : program.points_of(value)) {
    std::copy_n(program.at(sources[0], point) + first_scalar(program, place, point), value->type->size(),
                program.at(value, point));
  }
  return value;
}

void set_content(Program& program, const Place& place, const Value* value) {
  Contents& contents = *place.variable->contents;
  if (program.flow.is_dead) return;
  contents.is_unseen = !contents.is_output;
  contents.held.trust = std::max(contents.held.trust, value->trust);
  if (contents.held.frame != program.flow.frame) return;
  for (const Point point : program.flow.active) {
    std::copy_n(program.at(value, point), value->type->size(),
                contents.held.at(point) + first_scalar(program, place, point));
  }
}

Value* load(Program& program, const Place& place) {
  Value* value = content_of(program, place);
  const Id loaded = program.emit(spv::OpLoad, place.type, joined({place.pointer}, memory_operands(program, place)));
  value->id = with_type(program, loaded, place.type, value->type);
  return program.offer(value);
}

void store(Program& program, const Place& place, const Value* value) {
  set_content(program, place, value);
  const Id stored = with_type(program, value->id, value->type, place.type);
  program.emit(spv::OpStore, joined({place.pointer, stored}, memory_operands(program, place)));
}

Value* held_copy(Program& program, const Value* value) {
  Value* held = program.blank(value->type, program.flow.frame, value->trust);
  for (const Point point : program.flow.active)
    std::copy_n(program.at(value, point), value->type->size(), held->at(point));
  return held;
}

}  // namespace morph::invent
