#include "invent/memory/variables.h"

#include <algorithm>
#include <utility>

#include "invent/memory/buffers.h"
#include "invent/memory/places.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage.h"
#include "invent/statements/debug_info.h"
#include "invent/statements/inputs.h"

namespace morph::invent {
namespace {

const Type* draw_variable_type(Program& program) {
  return program.random.percent(55) ? draw_aggregate(program) : draw_type(program);
}

Variable* bring_into_scope(Program& program, Variable variable, Value* initial) {
  variable.type = initial->type;
  variable.contents = program.add_contents(*held_copy(program, initial), true);
  variable.contents->is_unseen = true;
  return program.function.locals.emplace_back(program.add_variable(variable));
}

Variable* add_private_variable(Program& program, const Type* type) {
  const Value* initial = draw_constant(program, type);
  Value* held = program.blank(type, kInvocationFrame);
  for (uint32_t at = 0; at < program.invocations(); ++at)
    std::ranges::copy(initial->numbers, held->at(static_cast<Point>(at)));
  const Id id = program.global_variable(spv::StorageClassPrivate, type, initial->id);
  describe_global(program, id, type);
  return program.add_variable({id, spv::StorageClassPrivate, type, program.add_contents(*held, true)});
}

Variable* add_buffer_variable(Program& program, const Type* type) {
  Random& random = program.random;
  if (random.percent(40)) {
    uint32_t rows = 0;
    if (Variable* variable = add_runtime_array(program, *draw_contents(program, type, kInvocationFrame), rows)) {
      Value* length = program.blank(program.numeric(kUint32), kUniformFrame);
      length->numbers[0].bits = rows;
      program.define(length, spv::OpArrayLength, {variable->base, 0});
      return variable;
    }
  }
  if (!writes_buffers(program) || random.coin()) {
    const uint32_t frame = random.percent(program.policy.uniform_inputs) ? kUniformFrame : kInvocationFrame;
    return add_buffer_input(program, *draw_contents(program, type, frame));
  }
  Variable* variable = add_buffer_output(program, *draw_contents(program, type, kInvocationFrame));
  if (Variable* alias = alias_of_output(program, *variable)) program.globals.push_back(alias);
  return variable;
}

}  // namespace

Variable* variable_holding(Program& program, Value* value) {
  // An initialiser runs once for each call, so it will not do inside a loop.
  const bool has_initialiser =
      value->is_constant && program.flow.frame == program.function.frame && program.random.coin();
  const Id id = program.local_variable(value->type, has_initialiser ? value->id : 0);
  describe_variable(program, id, value->type);
  if (!has_initialiser) program.emit(spv::OpStore, {id, value->id});
  return bring_into_scope(program, {id}, value);
}

bool add_local_variable(Program& program) {
  const Type* type = draw_variable_type(program);
  Value* initial = operand(program, {type, {}, Trust::Opaque});
  if (program.random.percent(70)) return variable_holding(program, initial) != nullptr;
  Variable variable{.storage = spv::StorageClassPrivate};
  const Type* declared = type;
  if (has_workgroups(program) && program.random.percent(70) && claim_workgroup_memory(program, type)) {
    variable = {.storage = spv::StorageClassWorkgroup, .row = Variable::Row::OfLocalInvocation};
    declared = program.types.distinct(spv::OpTypeArray, std::vector(program.local_invocations(), type));
  }
  variable.base = program.global_variable(variable.storage, declared);
  store(program, whole_of(program, bring_into_scope(program, variable, initial)), initial);
  return true;
}

bool claim_workgroup_memory(Program& program, const Type* type) {
  // Either all of its variables are blocks, or none is.
  if (program.policy.has(Feature::WorkgroupMemoryExplicitLayoutKHR)) return false;
  // Every device has 16 KiB, and no scalar takes more than 32 bytes with its padding.
  constexpr uint32_t kMostScalars = 16384 / 32;
  const uint32_t scalars = program.workgroup_scalars + type->size() * program.local_invocations();
  if (scalars <= kMostScalars) program.workgroup_scalars = scalars;
  return scalars <= kMostScalars;
}

bool add_global_variable(Program& program) {
  const Type* type = draw_variable_type(program);
  const bool is_in_buffer = fits_in_buffer(program, type) && program.random.percent(75);
  Variable* variable = is_in_buffer ? add_buffer_variable(program, type) : add_private_variable(program, type);
  program.globals.push_back(variable);
  load(program, draw_place(program, variable, nullptr));
  return true;
}

bool add_load(Program& program) {
  Variable* variable = draw_variable(program, [](const Variable&) { return true; });
  return variable != nullptr && load(program, draw_place(program, variable, nullptr)) != nullptr;
}

Value* load_giving(Program& program, const Type* type, Trust trust) {
  Variable* variable = draw_variable(
      program, [&](const Variable& each) { return each.contents->held.trust <= trust && each.type->contains(type); });
  return variable != nullptr ? load(program, draw_place(program, variable, type)) : nullptr;
}

bool add_store(Program& program) {
  Variable* variable = draw_variable(program, [&](const Variable& each) { return may_write(program, each); });
  if (variable == nullptr) return false;
  const Place place = draw_place(program, variable, nullptr);
  store(program, place, operand(program, {place.value_type(), {}, trust_taken_by(*variable)}));
  return true;
}

bool add_copy(Program& program) {
  Variable* to = draw_variable(program, [&](const Variable& each) { return may_write(program, each); });
  if (to == nullptr) return false;
  const Place target = draw_place(program, to, nullptr);
  Variable* from = draw_variable(program, [&](const Variable& each) {
    return each.contents != to->contents && each.contents->held.trust <= trust_taken_by(*to) &&
           each.type->contains(target.value_type());
  });
  if (from == nullptr)
    from = variable_holding(program, operand(program, {target.value_type(), {}, trust_taken_by(*to)}));
  const Place source = draw_place(program, from, target.value_type());
  if (source.type != target.type || from->address != nullptr || to->address != nullptr || program.random.percent(30)) {
    store(program, target, load(program, source));
  } else {
    set_content(program, target, content_of(program, source));
    program.emit(spv::OpCopyMemory, {target.pointer, source.pointer});
  }
  return true;
}

bool add_selected_pointer(Program& program) {
  Variable* variable = draw_variable(program, [](const Variable& each) {
    return each.storage == spv::StorageClassStorageBuffer && each.type->is_aggregate() && !each.type->has_matrix();
  });
  if (variable == nullptr) return false;
  const Type* wanted = program.numeric(program.random.pick(variable->type->elements));
  Value* test = condition(program);
  const std::array places = {draw_place(program, variable, wanted), draw_place(program, variable, wanted)};
  const std::array sides = {content_of(program, places[0]), content_of(program, places[1])};
  Value* value = program.derived(wanted, {test, sides[0], sides[1]});
  for (const Point point : program.points_of(value)) {
    *program.at(value, point) = *program.at(sides[program.at(test, point)->bits != 0 ? 0 : 1], point);
  }
  program.use(Feature::VariablePointersStorageBuffer);
  const Id pointer = program.emit(spv::OpSelect, program.types.pointer(variable->storage, wanted),
                                  {test->id, places[0].pointer, places[1].pointer});
  program.define(value, spv::OpLoad, {pointer});
  return true;
}

bool add_stepped_pointer(Program& program) {
  Variable* variable = draw_variable(program, [](const Variable& each) {
    return each.storage == spv::StorageClassStorageBuffer && each.type->is(spv::OpTypeArray) &&
           !each.type->has_matrix();
  });
  if (variable == nullptr) {
    const uint32_t lanes = program.random.pick(program.policy.lanes);
    const Type* element = program.numeric(program.random.pick({kUint32, kInt32, kFloat32}), lanes);
    const Type* array = program.types.distinct(spv::OpTypeArray, std::vector(program.random.between(2, 4), element));
    variable = add_buffer_input(program, *draw_contents(program, array, kInvocationFrame));
    if (variable->storage != spv::StorageClassStorageBuffer)
      return load(program, whole_of(program, variable)) != nullptr;
  }
  program.use(Feature::VariablePointersStorageBuffer);
  Place place = whole_of(program, variable);
  const Type* array = std::exchange(place.type, place.type->parts[0]);
  Type* pointer = program.types.distinct(spv::OpTypePointer, {place.type});
  pointer->literals = {spv::StorageClassStorageBuffer};
  pointer->stride = array->stride;
  const uint32_t first = program.random.below(array->part_count());
  place.start = array->start_of(first);
  place.steps = {{index_below(program, array->part_count() - first), place.type->size()}};
  const Id start = program.emit(spv::OpAccessChain, pointer, {place.pointer, program.writer.word(first)});
  place.pointer = program.emit(spv::OpPtrAccessChain, pointer, {start, place.steps[0].index->id});
  return load(program, place) != nullptr;
}

void read_back(Program& program, const std::vector<Variable*>& variables) {
  for (Variable* variable : variables) {
    if (std::exchange(variable->contents->is_unseen, false)) load(program, whole_of(program, variable));
  }
}

}  // namespace morph::invent
