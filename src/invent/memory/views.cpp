#include "invent/memory/buffers.h"
#include "invent/memory/places.h"
#include "invent/memory/variables.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage.h"
#include "invent/statements/inputs.h"

// Memory that is reached by an address, or as another type than it was declared with.
namespace morph::invent {
namespace {

// Of SPV_KHR_untyped_pointers, which the oldest headers that we build with lack.
constexpr auto kUntypedCapability = static_cast<spv::Capability>(4473);
constexpr spv::Op kUntypedAccessChain = to_opcode(4419);

// With two words for each invocation, in items of this type.
Id workgroup_block(Program& program, const Type* item) {
  Type* array =
      program.types.distinct(spv::OpTypeArray, std::vector(program.local_invocations() * 2 / item->size(), item));
  array->stride = item->size() * 4;
  Type* block = program.types.distinct(spv::OpTypeStruct, {array});
  block->members = {{}};
  block->block = spv::DecorationBlock;
  const Id variable = program.global_variable(spv::StorageClassWorkgroup, block);
  program.writer.decorate(variable, spv::DecorationAliased);
  return variable;
}

}  // namespace

bool add_addressed_variable(Program& program) {
  const Type* type = program.random.coin() ? draw_aggregate(program) : draw_type(program);
  if (!fits_in_buffer(program, type)) return false;
  Variable* variable = add_addressed_memory(program, *draw_contents(program, type, kInvocationFrame));
  if (variable == nullptr) return false;
  program.globals.push_back(variable);
  if (program.random.coin()) program.globals.push_back(alias_of_addressed(program, *variable));
  return load(program, draw_place(program, variable, nullptr)) != nullptr;
}

bool add_untyped_load(Program& program) {
  const uint32_t lanes = draw_vector_lanes(program);
  const Value* held = draw_contents(program, program.numeric(kUint32, lanes), kInvocationFrame);
  const Variable* variable = add_untyped_buffer(program, *held);
  if (variable == nullptr) return false;
  program.use(Feature::UntypedPointers);
  program.writer.require(kUntypedCapability);
  program.writer.require("SPV_KHR_untyped_pointers");
  const Id row = row_index(program, Variable::Row::OfInvocation);
  const Id pointer =
      program.emit(kUntypedAccessChain, program.types.shared(kUntypedPointerType, {}, {variable->storage}),
                   {variable->block->id, variable->base, program.writer.word(0), row});
  Value* value = program.blank(program.numeric(kInt32, program.random.between(1, lanes)), program.flow.frame);
  for (const Point point : program.flow.active)
    std::copy_n(program.at(held, point), value->type->size(), value->at(point));
  program.define(value, spv::OpLoad, {pointer});
  return true;
}

bool add_workgroup_alias(Program& program) {
  Writer& writer = program.writer;
  program.use(Feature::WorkgroupMemoryExplicitLayoutKHR);
  writer.require("SPV_KHR_workgroup_memory_explicit_layout");
  const Type* pair = program.numeric(kUint32, 2);
  const Type* single = program.numeric(kInt32);
  Value* given = operand(program, {pair, {}, Trust::Opaque});
  const Id own = row_index(program, Variable::Row::OfLocalInvocation);
  const auto item = [&](const Type* type, Id index) {
    return program.emit(spv::OpAccessChain, program.types.pointer(spv::StorageClassWorkgroup, type),
                        {workgroup_block(program, type), writer.word(0), index});
  };
  program.emit(spv::OpStore, {item(pair, own), given->id});
  const Word lane = program.random.below(2);
  const Type* word = program.numeric(kUint32);
  const Id index = program.emit(spv::OpIAdd, word, {program.emit(spv::OpIAdd, word, {own, own}), writer.word(lane)});
  Value* value = program.blank(single, program.flow.frame, given->trust);
  for (const Point point : program.flow.active) *value->at(point) = program.at(given, point)[lane];
  program.define(value, spv::OpLoad, {item(single, index)});
  return true;
}

}  // namespace morph::invent
