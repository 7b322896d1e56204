#include "invent/statements/stage.h"

#include <algorithm>

#include "invent/memory/buffers.h"
#include "invent/memory/places.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"

namespace morph::invent {
namespace {

// Every device has sixteen, and observing takes four.
constexpr uint32_t kSpareLocations = 10;

bool suits_location(const Type* type) { return type->is_scalar_or_vector() && type->element().width == 32; }

struct BuiltInInput {
  spv::BuiltIn built_in;
  Stage stage;
  Element element;
  uint32_t lanes;
};

constexpr std::array<BuiltInInput, 9> kBuiltInInputs = {{{spv::BuiltInGlobalInvocationId, Stage::Compute, kUint32, 3},
                                                         {spv::BuiltInLocalInvocationId, Stage::Compute, kUint32, 3},
                                                         {spv::BuiltInLocalInvocationIndex, Stage::Compute, kUint32, 1},
                                                         {spv::BuiltInWorkgroupId, Stage::Compute, kUint32, 3},
                                                         {spv::BuiltInNumWorkgroups, Stage::Compute, kUint32, 3},
                                                         {spv::BuiltInFragCoord, Stage::Fragment, kFloat32, 4},
                                                         {spv::BuiltInFrontFacing, Stage::Fragment, kBoolean, 1},
                                                         {spv::BuiltInVertexIndex, Stage::Vertex, kInt32, 1},
                                                         {spv::BuiltInInstanceIndex, Stage::Vertex, kInt32, 1}}};

std::array<double, 4> built_in_numbers(const Program& program, spv::BuiltIn built_in, uint32_t invocation) {
  const auto numbers = [](auto... lanes) { return std::array<double, 4>{static_cast<double>(lanes)...}; };
  const auto [width, height, depth] = program.local_size;
  const uint32_t group = invocation / program.local_invocations();
  const uint32_t local = invocation % program.local_invocations();
  const uint32_t row = invocation / kFramebufferSide;
  switch (built_in) {
    case spv::BuiltInGlobalInvocationId:
      return numbers(group * width + local % width, local / width % height, local / width / height);
    case spv::BuiltInLocalInvocationId:
      return numbers(local % width, local / width % height, local / width / height);
    case spv::BuiltInLocalInvocationIndex:
      return numbers(local);
    case spv::BuiltInWorkgroupId:
      return numbers(group);
    case spv::BuiltInNumWorkgroups:
      return numbers(program.invention.inputs.groups[0], 1, 1);
    case spv::BuiltInFragCoord:
      return numbers(invocation % kFramebufferSide + 0.5, row + 0.5, 0.5, 1);
    case spv::BuiltInFrontFacing:
      return numbers(1);
    case spv::BuiltInVertexIndex:
      return numbers(invocation);
    default:
      return {};
  }
}

Variable* input_variable(Program& program, const Value& held, spv::Decoration decoration, Word operand) {
  const Id id = program.global_variable(spv::StorageClassInput, held.type);
  program.writer.decorate(id, decoration, {operand});
  return program.add_variable({id, spv::StorageClassInput, held.type, program.add_contents(held, false)});
}

Variable* built_in_variable(Program& program, spv::BuiltIn built_in) {
  Variable*& variable = program.built_ins[built_in];
  if (variable != nullptr) return variable;
  const BuiltInInput& input = *std::ranges::find(kBuiltInInputs, built_in, &BuiltInInput::built_in);
  const Value* held = program.blank(program.numeric(input.element, input.lanes), kInvocationFrame);
  for (uint32_t invocation = 0; invocation < program.invocations(); ++invocation) {
    const std::array<double, 4> numbers = built_in_numbers(program, built_in, invocation);
    for (uint32_t lane = 0; lane < input.lanes; ++lane) {
      Number& number = held->at(static_cast<Point>(invocation))[lane] = number_of(input.element, numbers[lane]);
      // Depth and w are interpolated.
      if (built_in == spv::BuiltInFragCoord && lane >= 2) number.real = number.real.widened(0x1p-12);
    }
  }
  return variable = input_variable(program, *held, spv::DecorationBuiltIn, built_in);
}

Id built_in_lane(Program& program, spv::BuiltIn built_in, Word lane) {
  const Variable* variable = built_in_variable(program, built_in);
  const Id whole = program.emit(spv::OpLoad, variable->type, {variable->base});
  return variable->type->is_scalar() ? whole
                                     : program.emit(spv::OpCompositeExtract, variable->type->parts[0], {whole, lane});
}

Id invocation_number(Program& program, Variable::Row row) {
  const Type* word = program.numeric(kUint32);
  const auto in_rows = [&](Id major, Word length, Id minor) {
    return program.emit(spv::OpIAdd, word,
                        {program.emit(spv::OpIMul, word, {major, program.writer.word(length)}), minor});
  };
  if (program.is(Stage::Vertex))
    return program.emit(spv::OpBitcast, word, {built_in_lane(program, spv::BuiltInVertexIndex, 0)});
  if (program.is(Stage::Fragment)) {
    const Id x = program.emit(spv::OpConvertFToU, word, {built_in_lane(program, spv::BuiltInFragCoord, 0)});
    const Id y = program.emit(spv::OpConvertFToU, word, {built_in_lane(program, spv::BuiltInFragCoord, 1)});
    return in_rows(y, kFramebufferSide, x);
  }
  const bool is_local = row == Variable::Row::OfLocalInvocation;
  if (!is_local && program.local_size[0] == program.local_invocations()) {
    return built_in_lane(program, spv::BuiltInGlobalInvocationId, 0);
  }
  const Id local = built_in_lane(program, spv::BuiltInLocalInvocationIndex, 0);
  if (is_local || program.invocations() == program.local_invocations()) return local;
  return in_rows(built_in_lane(program, spv::BuiltInWorkgroupId, 0), program.local_invocations(), local);
}

run::LocationValue location_value(const Number* numbers, const Type* type) {
  run::LocationValue words = {};
  for (uint32_t lane = 0; lane < type->rows; ++lane)
    words[lane] = static_cast<Word>(bits_of(numbers[lane], type->element()));
  return words;
}

// The triangle's other corners are twice the framebuffer's side away from the first.
Value* interpolated_between(Program& program, const std::array<Value*, 3>& corners) {
  Value* held = program.blank(corners[0]->type, kInvocationFrame);
  for (size_t at = 0; at < held->numbers.size(); ++at) {
    const auto corner = [&](size_t which) { return corners[which]->numbers[at % held->type->rows].real.value; };
    const auto pixel = built_in_numbers(program, spv::BuiltInFragCoord, static_cast<uint32_t>(at / held->type->rows));
    const double value =
        corner(0) + ((corner(1) - corner(0)) * pixel[0] + (corner(2) - corner(0)) * pixel[1]) / (2 * kFramebufferSide);
    const double largest = std::max({std::abs(corner(0)), std::abs(corner(1)), std::abs(corner(2))});
    held->numbers[at].real = Bounded::of(value, 32).widened(largest * 0x1p-12);
  }
  return held;
}

void write_built_in(Program& program, spv::BuiltIn built_in, const Type* type, const Range& range) {
  const Id variable = program.global_variable(spv::StorageClassOutput, type);
  program.writer.decorate(variable, spv::DecorationBuiltIn, {static_cast<Word>(built_in)});
  program.emit(spv::OpStore, {variable, operand(program, {type, range})->id});
  // An early return must not leave it unset.
  const Id initial = float_constant(program, type, 1)->id;
  const InPrologue prologue(program);
  program.emit(spv::OpStore, {variable, initial});
}

void declare_float_controls(Program& program) {
  const auto declare = [&](Feature feature, spv::ExecutionMode mode) {
    if (!program.policy.has(feature)) return false;
    program.use(feature);
    // A device may need every width to have the same mode.
    for (const Word width : {16U, 32U, 64U}) {
      if (width != 32 && !program.writer.has(width == 16 ? spv::CapabilityFloat16 : spv::CapabilityFloat64)) continue;
      program.writer.add(Writer::Section::Modes, spv::OpExecutionMode, {program.function.id, mode, width});
    }
    return true;
  };
  declare(Feature::SignedZeroInfNanPreserve, spv::ExecutionModeSignedZeroInfNanPreserve);
  if (!declare(Feature::DenormPreserve, spv::ExecutionModeDenormPreserve)) {
    declare(Feature::DenormFlushToZero, spv::ExecutionModeDenormFlushToZero);
  }
  if (!declare(Feature::RoundingModeRTE, spv::ExecutionModeRoundingModeRTE)) {
    declare(Feature::RoundingModeRTZ, spv::ExecutionModeRoundingModeRTZ);
  }
}

}  // namespace

void choose_invocations(Program& program) {
  using Size = std::array<uint32_t, 3>;
  run::Inputs& inputs = program.invention.inputs;
  inputs.size = kFramebufferSide;
  uint32_t count = kFramebufferSide * kFramebufferSide;
  if (program.is(Stage::Vertex)) count = inputs.vertex_count = program.random.pick({4U, 7U, 12U});
  if (program.is(Stage::Compute)) {
    // Multiples of four, so that every quad is whole.
    program.local_size = program.random.pick<Size>({{4, 1, 1},
                                                    {4, 1, 1},
                                                    {8, 1, 1},
                                                    {8, 1, 1},
                                                    {12, 1, 1},
                                                    {16, 1, 1},
                                                    {2, 2, 1},
                                                    {4, 2, 1},
                                                    {2, 2, 2},
                                                    {2, 3, 2}});
    inputs.groups[0] = program.random.percent(25) ? 2 : 1;
    count = program.local_invocations() * inputs.groups[0];
  }
  program.frames = {{kUniformFrame, {0}}, {kUniformFrame, Points(count)}};
  for (uint32_t invocation = 0; invocation < count; ++invocation)
    program.flow.active.push_back(static_cast<Point>(invocation));
}

Id row_index(Program& program, Variable::Row row) {
  Id& index = program.function.row_indices[static_cast<size_t>(row)];
  if (index != 0) return index;
  const InPrologue prologue(program);
  return index = invocation_number(program, row);
}

bool add_built_in(Program& program) {
  std::vector<spv::BuiltIn> choices;
  for (const BuiltInInput& input : kBuiltInInputs) {
    if (program.is(input.stage)) choices.push_back(input.built_in);
  }
  Variable* variable = built_in_variable(program, program.random.pick(choices));
  return load(program, draw_place(program, variable, nullptr)) != nullptr;
}

bool add_interpolant(Program& program) {
  if (program.input_locations == kSpareLocations) return false;
  const Element element = program.random.percent(program.policy.floats) ? kFloat32 : kInt32;
  const Type* type = program.numeric(element, program.random.pick(program.policy.lanes));
  const Word location = program.input_locations++;
  std::array<Value*, 3> corners = {};
  for (Value*& corner : corners) {
    corner = program.blank(type, kUniformFrame);
    for (Number& number : corner->numbers) number = draw_number(program, element, Range::floats(-4, 4));
    program.invention.inputs.locations[location].push_back(location_value(corner->at(0), type));
  }
  const bool is_flat = element != kFloat32 || program.random.percent(30);
  const Value* held = is_flat ? corners[0] : interpolated_between(program, corners);
  Variable* variable = input_variable(program, *held, spv::DecorationLocation, location);
  if (is_flat || program.random.percent(20)) {
    program.writer.decorate(variable->base, is_flat ? spv::DecorationFlat : spv::DecorationNoPerspective);
  }
  program.globals.push_back(variable);
  return load(program, whole_of(program, variable)) != nullptr;
}

Variable* add_vertex_attribute(Program& program, const Value& held) {
  if (!program.is(Stage::Vertex) || held.frame != kInvocationFrame || !suits_location(held.type) ||
      program.input_locations == kSpareLocations) {
    return nullptr;
  }
  const Word location = program.input_locations++;
  for (uint32_t vertex = 0; vertex < program.invocations(); ++vertex) {
    program.invention.inputs.locations[location].push_back(
        location_value(held.at(static_cast<Point>(vertex)), held.type));
  }
  return input_variable(program, held, spv::DecorationLocation, location);
}

Variable* add_output(Program& program, const Type* type) {
  const Value* held = program.blank(type, kInvocationFrame);
  if (program.is(Stage::Compute)) return add_buffer_output(program, *held);
  const Id id = program.global_variable(spv::StorageClassOutput, type);
  program.writer.decorate(id, spv::DecorationLocation, {program.output_locations++});
  program.initial_stores.push_back({id, float_constant(program, type, 0)->id});
  Contents* contents = program.add_contents(*held, true);
  contents->is_output = true;
  return program.add_variable({id, spv::StorageClassOutput, type, contents});
}

bool has_output_for(const Program& program, const Type* type) {
  if (program.is(Stage::Compute)) return fits_in_buffer(program, type);
  return program.is(Stage::Vertex) && suits_location(type) && program.output_locations < kSpareLocations;
}

void write_built_in_outputs(Program& program) {
  const Type* scalar = program.numeric(kFloat32);
  if (program.is(Stage::Fragment) && program.random.percent(20)) {
    write_built_in(program, spv::BuiltInFragDepth, scalar, Range::floats(0, 1));
    program.writer.add(Writer::Section::Modes, spv::OpExecutionMode,
                       {program.function.id, spv::ExecutionModeDepthReplacing});
  }
  if (!program.is(Stage::Vertex)) return;
  write_built_in(program, spv::BuiltInPosition, program.numeric(kFloat32, 4), {});
  if (program.random.coin()) write_built_in(program, spv::BuiltInPointSize, scalar, Range::floats(1, 8));
  for (const auto& [feature, built_in] : {std::pair(Feature::ClipDistance, spv::BuiltInClipDistance),
                                          std::pair(Feature::CullDistance, spv::BuiltInCullDistance)}) {
    if (!program.policy.has(feature)) continue;
    program.use(feature);
    const Type* array = program.types.distinct(spv::OpTypeArray, std::vector(program.random.between(1, 3), scalar));
    write_built_in(program, built_in, array, {});
  }
}

void declare_entry_point(Program& program) {
  Writer& writer = program.writer;
  const Id main = program.function.id;
  const bool has_vulkan_model = program.policy.has(Feature::VulkanMemoryModel);
  if (has_vulkan_model) program.use(Feature::VulkanMemoryModel);
  writer.require(spv::CapabilityShader);
  writer.add(Writer::Section::EntryPoint, spv::OpMemoryModel,
             {spv::AddressingModelLogical, has_vulkan_model ? spv::MemoryModelVulkan : spv::MemoryModelGLSL450});
  constexpr std::array kModels = {spv::ExecutionModelGLCompute, spv::ExecutionModelFragment, spv::ExecutionModelVertex};
  const Words head = joined({kModels[static_cast<size_t>(program.policy.stage)], main}, encode_string("main"));
  writer.add(Writer::Section::EntryPoint, spv::OpEntryPoint, joined(head, program.interface));
  if (program.is(Stage::Compute)) {
    const auto [width, height, depth] = program.local_size;
    writer.add(Writer::Section::Modes, spv::OpExecutionMode, {main, spv::ExecutionModeLocalSize, width, height, depth});
  }
  if (program.is(Stage::Fragment)) {
    writer.add(Writer::Section::Modes, spv::OpExecutionMode, {main, spv::ExecutionModeOriginUpperLeft});
  }
  declare_float_controls(program);
}

}  // namespace morph::invent
