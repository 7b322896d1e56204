#include "invent/statements/inputs.h"

#include <algorithm>

#include "invent/memory/buffers.h"
#include "invent/memory/places.h"
#include "invent/operations/apply.h"
#include "invent/operations/composites.h"
#include "invent/stages/stage.h"

namespace morph::invent {
namespace {

Value* contents_from(Program& program, const Type* type, uint32_t frame, const NumberSource& source) {
  Value* held = program.blank(type, frame);
  for (size_t at = 0; at < held->numbers.size(); ++at) {
    const auto index = static_cast<uint32_t>(at % type->size());
    held->numbers[at] = source(index, type->elements[index]);
  }
  return held;
}

NumberSource numbers_in(Program& program, const Range& range) {
  return [&program, range](uint32_t, Element element) { return draw_number(program, element, range); };
}

Value* supply(Program& program, const Value* held);

Value* supply_by_parts(Program& program, const Value* held) {
  std::vector<Value*> parts;
  for (uint32_t index = 0; index < held->type->part_count(); ++index) {
    const Type* type = held->type->parts[index];
    Value* part = program.blank(type, held->frame);
    for (size_t row = 0; row < part->numbers.size() / type->size(); ++row) {
      const auto point = static_cast<Point>(row);
      std::copy_n(held->at(point) + held->type->start_of(index), type->size(), part->at(point));
    }
    parts.push_back(supply(program, part));
  }
  return construct_from(program, held->type, parts);
}

// Booleans, and numbers too narrow for the buffers, travel as 32 bits.
Value* supply_widened(Program& program, const Value* held) {
  const Element element = held->type->element();
  const Element wide{element.kind == Kind::Float ? Kind::Float : Kind::Int, 32, element.is_signed};
  Value* widened = program.blank(program.numeric(wide, held->type->rows), held->frame);
  std::ranges::transform(held->numbers, widened->numbers.begin(), [&](const Number& number) {
    return element.kind == Kind::Float ? number_of(wide, number.real.value) : number;
  });
  Value* loaded = supply(program, widened);
  Words operands = {loaded->id};
  if (element.kind == Kind::Bool) operands.push_back(integer_constant(program, loaded->type, 0)->id);
  program.carry(loaded);
  const spv::Op narrowing = element.is_signed ? spv::OpSConvert : spv::OpUConvert;
  const std::array opcodes = {spv::OpINotEqual, narrowing, spv::OpFConvert};
  return program.define(program.copy_of(*held), opcodes[static_cast<size_t>(element.kind)], operands);
}

Value* supply(Program& program, const Value* held) {
  if (!fits_in_buffer(program, held->type)) {
    return held->type->is_scalar_or_vector() ? supply_widened(program, held) : supply_by_parts(program, held);
  }
  Variable* variable = add_vertex_attribute(program, *held);
  return load(program, whole_of(program, variable != nullptr ? variable : add_buffer_input(program, *held)));
}

}  // namespace

Value* draw_contents(Program& program, const Type* type, uint32_t frame) {
  return contents_from(program, type, frame, numbers_in(program, {}));
}

Value* read_input_from(Program& program, const Type* type, const NumberSource& source) {
  const uint32_t frame = program.random.percent(program.policy.uniform_inputs) ? kUniformFrame : kInvocationFrame;
  return supply(program, contents_from(program, type, frame, source));
}

Value* read_input(Program& program, const Type* type, const Range& range) {
  return read_input_from(program, type, numbers_in(program, range));
}

Value* read_varying_input(Program& program, const Type* type) {
  return supply(program, draw_contents(program, type, kInvocationFrame));
}

}  // namespace morph::invent
