#include "invent/memory/buffers.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage_parts.h"
#include "invent/statements/inputs.h"

// The variables that a stage shares with its neighbours.
namespace morph::invent {
namespace {

bool suits_location(const Type* type) { return type->is_scalar_or_vector() && type->element().width == 32; }

}  // namespace

const Type* draw_location_type(Program& program) {
  const Element element = program.random.percent(program.policy.floats) ? kFloat32 : kInt32;
  return program.numeric(element, program.random.pick(program.policy.lanes));
}

const Type* array_of(Program& program, const Type* type, uint32_t count) {
  return program.types.distinct(spv::OpTypeArray, std::vector(count, type));
}

Id item_of(Program& program, spv::StorageClass storage, Id array, const Type* item, Id index) {
  return program.emit(spv::OpAccessChain, program.types.pointer(storage, item), {array, index});
}

run::LocationValue location_value(const Number* numbers, const Type* type) {
  run::LocationValue words = {};
  for (uint32_t lane = 0; lane < type->rows; ++lane)
    words[lane] = static_cast<Word>(bits_of(numbers[lane], type->element()));
  return words;
}

Variable* input_variable(Program& program, const Value& held, spv::Decoration decoration, Word operand) {
  const Id id = program.global_variable(spv::StorageClassInput, held.type);
  program.writer.decorate(id, decoration, {operand});
  return program.add_variable({id, spv::StorageClassInput, held.type, program.add_contents(held, false)});
}

Variable* arrayed_input(Program& program, const Value& held, uint32_t location) {
  const uint32_t vertices = program.input_vertices;
  const uint32_t readers = program.local_invocations();
  for (uint32_t first = 0; first < program.invocations(); first += readers) {
    for (uint32_t vertex = 0; vertex < vertices; ++vertex) {
      const Number* numbers = vertex < readers ? held.at(static_cast<Point>(first + vertex))
                                               : draw_contents(program, held.type, kUniformFrame)->at(0);
      program.invention.inputs.locations[location].push_back(location_value(numbers, held.type));
    }
  }
  const Id id = program.global_variable(spv::StorageClassInput, array_of(program, held.type, vertices));
  return program.add_variable({id, spv::StorageClassInput, held.type, program.add_contents(held, false), std::nullopt,
                               Variable::Row::OfLocalInvocation});
}

Variable* add_vertex_attribute(Program& program, const Value& held) {
  if (program.input_vertices == 0 || held.frame != kInvocationFrame || !suits_location(held.type) ||
      program.input_locations == kSpareLocations) {
    return nullptr;
  }
  const Word location = program.input_locations++;
  if (!program.is(Stage::Vertex)) {
    Variable* variable = arrayed_input(program, held, location);
    program.writer.decorate(variable->base, spv::DecorationLocation, {location});
    return variable;
  }
  for (uint32_t vertex = 0; vertex < program.invocations(); ++vertex) {
    program.invention.inputs.locations[location].push_back(
        location_value(held.at(static_cast<Point>(vertex)), held.type));
  }
  return input_variable(program, held, spv::DecorationLocation, location);
}

Id output_variable(Program& program, const Type* type, spv::Decoration decoration, Word operand) {
  const Id id = program.global_variable(spv::StorageClassOutput, type);
  program.writer.decorate(id, decoration, {operand});
  return id;
}

Variable* add_output(Program& program, const Type* type) {
  const Value* held = program.blank(type, kInvocationFrame);
  if (writes_buffers(program)) return add_buffer_output(program, *held);
  const bool is_copied = row_of(program.policy.stage).outputs == StageRow::Outputs::Copies;
  const Word location = program.output_locations++;
  const Id id = is_copied ? program.global_variable(spv::StorageClassPrivate, type)
                          : output_variable(program, type, spv::DecorationLocation, location);
  program.initial_stores.push_back({id, float_constant(program, type, 0)->id});
  Contents* contents = program.add_contents(*held, true);
  contents->is_output = true;
  Variable* variable =
      program.add_variable({id, is_copied ? spv::StorageClassPrivate : spv::StorageClassOutput, type, contents});
  if (is_copied) program.copied_outputs.push_back(variable);
  return variable;
}

bool has_output_for(const Program& program, const Type* type) {
  if (writes_buffers(program)) return fits_in_buffer(program, type);
  return !program.is(Stage::Fragment) && suits_location(type) && program.output_locations < kSpareLocations;
}

Id write_built_in(Program& program, spv::BuiltIn built_in, const Type* type, const Range& range) {
  const Id variable = output_variable(program, type, spv::DecorationBuiltIn, built_in);
  program.emit(spv::OpStore, {variable, operand(program, {type, range})->id});
  const Id initial = float_constant(program, type, 1)->id;
  const InPrologue prologue(program);
  program.emit(spv::OpStore, {variable, initial});
  return variable;
}

}  // namespace morph::invent
