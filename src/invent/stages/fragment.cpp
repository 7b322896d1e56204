#include <spirv/unified1/GLSL.std.450.h>

#include "invent/memory/places.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage_parts.h"

namespace morph::invent {
namespace {

uint32_t launch_pixels(Program& program) {
  program.invention.inputs.draws_point = program.policy.has(Feature::Points);
  if (program.invention.inputs.draws_point) program.use(Feature::Points);
  return kFramebufferSide * kFramebufferSide;
}

Id pixel_number(Program& program, Variable::Row /*row*/) {
  const Type* word = program.numeric(kUint32);
  const Id x = program.emit(spv::OpConvertFToU, word, {built_in_lane(program, spv::BuiltInFragCoord, 0)});
  const Id y = program.emit(spv::OpConvertFToU, word, {built_in_lane(program, spv::BuiltInFragCoord, 1)});
  return number_in_rows(program, y, kFramebufferSide, x);
}

// The triangle's other corners are twice the framebuffer's side away from the first.
Value* interpolated_between(Program& program, const std::array<Value*, 3>& corners) {
  Value* held = program.blank(corners[0]->type, kInvocationFrame);
  for (size_t at = 0; at < held->numbers.size(); ++at) {
    const auto corner = [&](size_t which) { return corners[which]->numbers[at % held->type->rows].real.value; };
    const size_t number = at / held->type->rows;
    const size_t row = number / kFramebufferSide;
    const std::array pixel = {static_cast<double>(number % kFramebufferSide) + 0.5, static_cast<double>(row) + 0.5};
    const double value =
        corner(0) + ((corner(1) - corner(0)) * pixel[0] + (corner(2) - corner(0)) * pixel[1]) / (2 * kFramebufferSide);
    const double largest = std::max({std::abs(corner(0)), std::abs(corner(1)), std::abs(corner(2))});
    held->numbers[at].real = Bounded::of(value, 32).widened(largest * 0x1p-12);
  }
  return held;
}

// The one sample is at the pixel's centre.
void interpolate_again(Program& program, Variable* variable) {
  program.use(Feature::InterpolationFunction);
  const Word function = program.random.pick(
      {GLSLstd450InterpolateAtCentroid, GLSLstd450InterpolateAtSample, GLSLstd450InterpolateAtOffset});
  Words operands = {program.writer.import("GLSL.std.450"), function, variable->base};
  if (function == GLSLstd450InterpolateAtSample) operands.push_back(program.writer.scalar(kInt32, 0));
  if (function == GLSLstd450InterpolateAtOffset) {
    operands.push_back(operand(program, {program.numeric(kFloat32, 2), Range::floats(-0.5, 0.375)})->id);
  }
  Value* value = content_of(program, whole_of(program, variable));
  value->trust = Trust::Loose;
  program.define(value, spv::OpExtInst, operands);
}

bool add_interpolant(Program& program) {
  if (program.input_locations == kSpareLocations) return false;
  const Type* type = draw_location_type(program);
  const Element element = type->element();
  const Word location = program.input_locations++;
  std::array<Value*, 3> corners = {};
  for (Value*& corner : corners) {
    corner = program.blank(type, kUniformFrame);
    for (Number& number : corner->numbers) number = draw_number(program, element, Range::floats(-4, 4));
    program.invention.inputs.locations[location].push_back(location_value(corner->at(0), type));
  }
  const bool is_flat = element != kFloat32 || program.random.percent(30);
  const Value* held =
      is_flat || program.invention.inputs.draws_point ? corners[0] : interpolated_between(program, corners);
  Variable* variable = input_variable(program, *held, spv::DecorationLocation, location);
  if (is_flat || program.random.percent(20)) {
    program.writer.decorate(variable->base, is_flat ? spv::DecorationFlat : spv::DecorationNoPerspective);
  }
  program.globals.push_back(variable);
  if (!is_flat && program.policy.has(Feature::InterpolationFunction)) interpolate_again(program, variable);
  return load(program, whole_of(program, variable)) != nullptr;
}

void write_depth(Program& program) {
  declare_mode(program, spv::ExecutionModeOriginUpperLeft);
  if (program.random.percent(20)) {
    write_built_in(program, spv::BuiltInFragDepth, program.numeric(kFloat32), Range::floats(0, 1));
    declare_mode(program, spv::ExecutionModeDepthReplacing);
  } else if (program.random.percent(10)) {
    declare_mode(program, spv::ExecutionModeEarlyFragmentTests);
  }
  // Whoever makes up other inputs draws a point only for a shader that asks where it is on one.
  if (program.invention.inputs.draws_point) built_in_lane(program, spv::BuiltInPointCoord);
}

}  // namespace

const StageRow kFragmentRow = {"fragment",
                               "frag",
                               spv::ExecutionModelFragment,
                               36,
                               std::nullopt,
                               StageRow::Outputs::Locations,
                               launch_pixels,
                               pixel_number,
                               add_interpolant,
                               write_depth};

}  // namespace morph::invent
