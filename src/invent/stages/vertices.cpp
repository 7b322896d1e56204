#include "invent/memory/places.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage_parts.h"
#include "invent/statements/inputs.h"

// The vertex, geometry and tessellation stages.
namespace morph::invent {
namespace {

// With fourteen locations and a position for each, they fit in the 1,024 components that every device has.
constexpr uint32_t kMostEarlyVertices = 10;
constexpr uint32_t kMostLastVertices = 4;
// An evaluation shader's points are sorted by whether u and v are above this, which none is near.
constexpr double kPartingCoordinate = 0.29;

const Type* position_type(Program& program) { return program.numeric(kFloat32, 4); }

uint32_t launch_points(Program& program) {
  program.input_vertices = 1;
  return program.invention.inputs.vertex_count = program.random.pick({4U, 7U, 12U});
}

Id vertex_number(Program& program, Variable::Row /*row*/) { return built_in_word(program, spv::BuiltInVertexIndex); }

void write_position(Program& program) {
  const Type* scalar = program.numeric(kFloat32);
  const Id position = write_built_in(program, spv::BuiltInPosition, position_type(program), {});
  if (program.random.percent(program.policy.hints)) program.writer.decorate(position, spv::DecorationInvariant);
  if (program.is(Stage::Vertex) && program.random.coin())
    write_built_in(program, spv::BuiltInPointSize, scalar, Range::floats(1, 8));
  for (const auto& [feature, built_in] : {std::pair(Feature::ClipDistance, spv::BuiltInClipDistance),
                                          std::pair(Feature::CullDistance, spv::BuiltInCullDistance)}) {
    if (!program.policy.has(feature)) continue;
    program.use(feature);
    write_built_in(program, built_in, array_of(program, scalar, program.random.between(1, 3)), {});
  }
}

// Each invocation of a primitive or patch reads a vertex of its own.
uint32_t launch_rows(Program& program, uint32_t vertices, uint32_t invocations) {
  program.input_vertices = vertices;
  program.local_size[0] = invocations;
  return invocations * (program.invention.inputs.primitive_count = program.random.between(2, 4));
}

Id number_in_primitives(Program& program, Variable::Row row, Id local) {
  if (row == Variable::Row::OfLocalInvocation) return local;
  return number_in_rows(program, built_in_word(program, spv::BuiltInPrimitiveId), program.local_invocations(), local);
}

Id instance_number(Program& program, Variable::Row row) {
  return number_in_primitives(program, row, built_in_word(program, spv::BuiltInInvocationId));
}

bool read_input_position(Program& program) {
  Variable*& variable = program.only_variables[spv::StorageClassInput];
  if (variable == nullptr) {
    variable = arrayed_input(program, *draw_contents(program, position_type(program), kInvocationFrame),
                             run::location_of(spv::BuiltInPosition));
    program.writer.decorate(variable->base, spv::DecorationBuiltIn, {spv::BuiltInPosition});
  }
  return load(program, draw_place(program, variable, nullptr)) != nullptr;
}

uint32_t launch_primitives(Program& program) {
  const uint32_t vertices = program.random.pick({1U, 2U, 3U, 3U, 3U, 4U, 6U});
  return launch_rows(program, vertices, program.random.between(1, std::min(vertices, 4U)));
}

void emit_vertex(Program& program) {
  Variable*& position = program.only_variables[spv::StorageClassOutput];
  if (position == nullptr) {
    position = program.add_variable(
        {output_variable(program, position_type(program), spv::DecorationBuiltIn, spv::BuiltInPosition)});
  }
  Value* value = operand(program, {position_type(program)});
  program.emit(spv::OpStore, {position->base, value->id});
  program.emit(spv::OpEmitVertex, {});
  if (program.random.percent(20)) program.emit(spv::OpEndPrimitive, {});
}

bool add_geometry_statement(Program& program) {
  if (program.random.percent(30) || !count_call(program, kMostEarlyVertices)) return read_input_position(program);
  emit_vertex(program);
  return true;
}

void declare_primitives(Program& program, uint32_t last_vertices) {
  constexpr std::array kByVertices = {spv::ExecutionModeInputPoints,         spv::ExecutionModeInputLines,
                                      spv::ExecutionModeTriangles,           spv::ExecutionModeInputLinesAdjacency,
                                      spv::ExecutionModeInputLinesAdjacency, spv::ExecutionModeInputTrianglesAdjacency};
  declare_mode(program, kByVertices[program.input_vertices - 1]);
  declare_mode(program, spv::ExecutionModeInvocations, {program.local_invocations()});
  declare_mode(program,
               program.random.pick({spv::ExecutionModeOutputLineStrip, spv::ExecutionModeOutputTriangleStrip}));
  declare_mode(program, spv::ExecutionModeOutputVertices,
               {std::ranges::max(program.calls) + last_vertices + program.random.below(2)});
}

// Emitting a vertex forgets the outputs, so each is stored anew.
void emit_last_vertices(Program& program) {
  std::vector<Words> stores;
  for (const Variable* copy : program.copied_outputs) {
    const Id output = output_variable(program, copy->type, spv::DecorationLocation, static_cast<Word>(stores.size()));
    stores.push_back({output, program.emit(spv::OpLoad, copy->type, {copy->base})});
  }
  for (const spv::BuiltIn built_in : {spv::BuiltInLayer, spv::BuiltInViewportIndex}) {
    // Multiview takes the place of layers.
    if (built_in == spv::BuiltInLayer ? program.policy.has(Feature::MultiView) || program.random.coin()
                                      : !program.policy.has(Feature::MultiViewport))
      continue;
    if (built_in == spv::BuiltInViewportIndex) program.use(Feature::MultiViewport);
    stores.push_back({output_variable(program, program.numeric(kInt32), spv::DecorationBuiltIn, built_in),
                      program.writer.scalar(kInt32, 0)});
  }
  const uint32_t count = program.random.between(1, kMostLastVertices);
  for (uint32_t vertex = 0; vertex < count; ++vertex) {
    for (const Words& store : stores) program.emit(spv::OpStore, store);
    emit_vertex(program);
  }
  declare_primitives(program, count);
  program.emit(spv::OpReturn, {});
}

uint32_t launch_control(Program& program) {
  const uint32_t vertices = program.invention.inputs.patch_size = program.random.between(2, 5);
  return launch_rows(program, vertices, program.random.between(2, vertices));
}

// All invocations write the same levels.
void write_levels(Program& program) {
  for (const auto& [built_in, count] : {std::pair(spv::BuiltInTessLevelOuter, 4U), {spv::BuiltInTessLevelInner, 2U}}) {
    const Type* type = array_of(program, program.numeric(kFloat32), count);
    const Id levels = output_variable(program, type, spv::DecorationBuiltIn, built_in);
    program.writer.decorate(levels, spv::DecorationPatch);
    program.emit(spv::OpStore, {levels, draw_constant(program, type, Range::floats(1, 4))->id});
  }
  declare_mode(program, spv::ExecutionModeOutputVertices, {program.local_invocations()});
}

// After a barrier, each invocation also passes on what its neighbour has written to the last location.
void write_control_points(Program& program) {
  Writer& writer = program.writer;
  const Id own = built_in_lane(program, spv::BuiltInInvocationId);
  Word location = 0;
  const auto write = [&](const Type* type, Id value) {
    const Id output = output_variable(program, array_of(program, type, program.local_invocations()),
                                      spv::DecorationLocation, location++);
    program.emit(spv::OpStore, {item_of(program, spv::StorageClassOutput, output, type, own), value});
    return output;
  };
  Id last = 0;
  for (const Variable* copy : program.copied_outputs)
    last = write(copy->type, program.emit(spv::OpLoad, copy->type, {copy->base}));
  if (program.divergent_exit == SIZE_MAX && program.random.coin()) {
    const Type* type = program.copied_outputs.back()->type;
    const Type* word = program.numeric(kUint32);
    program.emit(spv::OpControlBarrier,
                 {writer.word(spv::ScopeWorkgroup), writer.word(spv::ScopeInvocation), writer.word(0)});
    const Id next = program.emit(
        spv::OpUMod, word,
        {program.emit(spv::OpIAdd, word, {own, writer.word(1)}), writer.word(program.local_invocations())});
    write(type, program.emit(spv::OpLoad, type, {item_of(program, spv::StorageClassOutput, last, type, next)}));
  }
  program.emit(spv::OpReturn, {});
}

// The points of a patch fall into four classes, and all of one class count as one invocation.
uint32_t launch_evaluation(Program& program) { return launch_rows(program, program.invention.inputs.patch_size, 4); }

Id point_class(Program& program, Variable::Row row) {
  Writer& writer = program.writer;
  const Id parting = float_constant(program, program.numeric(kFloat32), representable(kPartingCoordinate, 32))->id;
  const auto side = [&](Word lane) {
    const Id is_above = program.emit(spv::OpFOrdGreaterThan, program.numeric(kBoolean),
                                     {built_in_lane(program, spv::BuiltInTessCoord, lane), parting});
    return program.emit(spv::OpSelect, program.numeric(kUint32), {is_above, writer.word(1), writer.word(0)});
  };
  const Id across = side(0);
  return number_in_primitives(program, row, number_in_rows(program, side(1), 2, across));
}

bool read_patch_input(Program& program) {
  if (program.input_locations == kSpareLocations || program.random.coin()) return read_input_position(program);
  const Word location = program.input_locations++;
  const Value* held = draw_contents(program, draw_location_type(program), kInvocationFrame);
  for (uint32_t invocation = 0; invocation < program.invocations(); ++invocation) {
    const Number* first = held->at(static_cast<Point>(invocation - invocation % program.local_invocations()));
    Number* own = held->at(static_cast<Point>(invocation));
    if (own == first) program.invention.inputs.locations[location].push_back(location_value(first, held->type));
    if (own != first) std::copy_n(first, held->type->size(), own);
  }
  Variable* variable = input_variable(program, *held, spv::DecorationLocation, location);
  program.writer.decorate(variable->base, spv::DecorationPatch);
  return load(program, whole_of(program, variable)) != nullptr;
}

void write_evaluated_position(Program& program) {
  Random& random = program.random;
  write_position(program);
  declare_mode(program,
               random.pick({spv::ExecutionModeTriangles, spv::ExecutionModeQuads, spv::ExecutionModeIsolines}));
  declare_mode(program, random.pick({spv::ExecutionModeSpacingEqual, spv::ExecutionModeSpacingFractionalEven,
                                     spv::ExecutionModeSpacingFractionalOdd}));
  declare_mode(program, random.pick({spv::ExecutionModeVertexOrderCw, spv::ExecutionModeVertexOrderCcw}));
}

}  // namespace

const StageRow kVertexRow = {"vertex",
                             "vert",
                             spv::ExecutionModelVertex,
                             12,
                             std::nullopt,
                             StageRow::Outputs::Locations,
                             launch_points,
                             vertex_number,
                             nullptr,
                             write_position};
const StageRow kGeometryRow = {"geometry",
                               "geom",
                               spv::ExecutionModelGeometry,
                               4,
                               Feature::Geometry,
                               StageRow::Outputs::Copies,
                               launch_primitives,
                               instance_number,
                               add_geometry_statement,
                               nullptr,
                               emit_last_vertices};
const StageRow kControlRow = {"tessellation-control",
                              "tesc",
                              spv::ExecutionModelTessellationControl,
                              3,
                              Feature::Tessellation,
                              StageRow::Outputs::Copies,
                              launch_control,
                              instance_number,
                              read_input_position,
                              write_levels,
                              write_control_points};
const StageRow kEvaluationRow = {"tessellation-evaluation",
                                 "tese",
                                 spv::ExecutionModelTessellationEvaluation,
                                 3,
                                 Feature::Tessellation,
                                 StageRow::Outputs::Locations,
                                 launch_evaluation,
                                 point_class,
                                 read_patch_input,
                                 write_evaluated_position};

}  // namespace morph::invent
