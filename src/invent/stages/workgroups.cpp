#include "invent/memory/places.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage_parts.h"
#include "invent/statements/inputs.h"

// The compute, task and mesh stages.
namespace morph::invent {
namespace {

// A cooperative matrix needs whole subgroups.
constexpr uint32_t kWholeSubgroups = 32;

uint32_t launch_groups(Program& program) {
  using Size = std::array<uint32_t, 3>;
  if (!program.is(Stage::Compute)) program.writer.require("SPV_EXT_mesh_shader");
  if (program.policy.has(Feature::CooperativeMatrices)) return program.local_size[0] = kWholeSubgroups;
  // Multiples of four, so that every quad is whole.
  program.local_size = program.random.pick<Size>(
      {{4, 1, 1}, {4, 1, 1}, {8, 1, 1}, {8, 1, 1}, {12, 1, 1}, {16, 1, 1}, {2, 2, 1}, {4, 2, 1}, {2, 2, 2}, {2, 3, 2}});
  return program.local_invocations() * (program.invention.inputs.groups[0] = program.random.percent(25) ? 2 : 1);
}

Id number_in_groups(Program& program, Variable::Row row) {
  const bool is_local = row == Variable::Row::OfLocalInvocation;
  if (!is_local && program.local_size[0] == program.local_invocations()) {
    return built_in_lane(program, spv::BuiltInGlobalInvocationId, 0);
  }
  const Id local = built_in_lane(program, spv::BuiltInLocalInvocationIndex, 0);
  if (is_local || program.invocations() == program.local_invocations()) return local;
  return number_in_rows(program, built_in_lane(program, spv::BuiltInWorkgroupId, 0), program.local_invocations(),
                        local);
}

void declare_local_size(Program& program) {
  Writer& writer = program.writer;
  const auto [width, height, depth] = program.local_size;
  if (writer.has(spv::CapabilityComputeDerivativeGroupLinearNV))
    declare_mode(program, spv::ExecutionModeDerivativeGroupLinearNV);
  const Words sizes = {writer.word(width), writer.word(height), writer.word(depth)};
  if (program.policy.has_version(6) && program.random.coin()) {
    return writer.add(Writer::Section::Modes, spv::OpExecutionModeId,
                      joined({program.function.id, spv::ExecutionModeLocalSizeId}, sizes));
  }
  declare_mode(program, spv::ExecutionModeLocalSize, {width, height, depth});
  if (program.policy.has_version(6) || program.random.coin()) return;
  writer.decorate(writer.declare(spv::OpConstantComposite, program.numeric(kUint32, 3), sizes), spv::DecorationBuiltIn,
                  {spv::BuiltInWorkgroupSize});
}

// Stores a value in the invocation's own item of a new array.
Id write_own_item(Program& program, spv::StorageClass storage, const Value* value) {
  const Id array = program.global_variable(storage, array_of(program, value->type, program.local_invocations()));
  const Id own = row_index(program, Variable::Row::OfLocalInvocation);
  program.emit(spv::OpStore, {item_of(program, storage, array, value->type, own), value->id});
  return array;
}

void emit_tasks(Program& program) {
  Words operands;
  for (uint32_t axis = 0; axis < 3; ++axis) operands.push_back(program.writer.word(program.random.between(1, 2)));
  if (program.random.percent(80)) {
    operands.push_back(write_own_item(program, spv::StorageClassTaskPayloadWorkgroupEXT,
                                      operand(program, {draw_location_type(program)})));
  }
  program.emit(spv::OpEmitMeshTasksEXT, operands);
}

bool read_task_payload(Program& program) {
  constexpr spv::StorageClass kStorage = spv::StorageClassTaskPayloadWorkgroupEXT;
  Variable*& variable = program.only_variables[kStorage];
  if (variable == nullptr) {
    const Value* held = draw_contents(program, draw_location_type(program), kInvocationFrame);
    // All workgroups share one payload.
    const size_t shared = size_t{program.local_invocations()} * held->type->size();
    for (size_t at = shared; at < held->numbers.size(); ++at) held->numbers[at] = held->numbers[at - shared];
    for (uint32_t invocation = 0; invocation < program.local_invocations(); ++invocation) {
      program.invention.inputs.locations[run::kPayloadLocations + invocation] = {
          location_value(held->at(static_cast<Point>(invocation)), held->type)};
    }
    const Id id = program.global_variable(kStorage, array_of(program, held->type, program.local_invocations()));
    variable = program.add_variable(
        {id, kStorage, held->type, program.add_contents(*held, false), std::nullopt, Variable::Row::OfLocalInvocation});
  }
  return load(program, draw_place(program, variable, nullptr)) != nullptr;
}

// Each invocation gives one vertex and one primitive.
void write_mesh(Program& program) {
  Writer& writer = program.writer;
  const Word count = program.local_invocations();
  const bool has_lines = program.random.percent(30);
  const auto write = [&](const Wish& wish, spv::Decoration decoration, Word which) {
    const Id array = write_own_item(program, spv::StorageClassOutput, operand(program, wish));
    writer.decorate(array, decoration, {which});
    return array;
  };
  write({program.numeric(kFloat32, 4)}, spv::DecorationBuiltIn, spv::BuiltInPosition);
  write({program.numeric(kUint32, has_lines ? 2 : 3), Range::integers(0, count - 1)}, spv::DecorationBuiltIn,
        has_lines ? spv::BuiltInPrimitiveLineIndicesEXT : spv::BuiltInPrimitiveTriangleIndicesEXT);
  write({draw_location_type(program)}, spv::DecorationLocation, 0);
  writer.decorate(write({draw_location_type(program)}, spv::DecorationLocation, 1), spv::DecorationPerPrimitiveEXT);
  declare_mode(program, has_lines ? spv::ExecutionModeOutputLinesEXT : spv::ExecutionModeOutputTrianglesEXT);
  declare_mode(program, spv::ExecutionModeOutputVertices, {count});
  declare_mode(program, spv::ExecutionModeOutputPrimitivesEXT, {count});
  program.emit(spv::OpReturn, {});
  const InPrologue prologue(program);
  program.emit(spv::OpSetMeshOutputsEXT, {writer.word(count), writer.word(count)});
}

}  // namespace

const StageRow kComputeRow = {"compute",
                              "comp",
                              spv::ExecutionModelGLCompute,
                              48,
                              std::nullopt,
                              StageRow::Outputs::Buffers,
                              launch_groups,
                              number_in_groups,
                              nullptr,
                              declare_local_size};
const StageRow kTaskRow = {"task",
                           "task",
                           spv::ExecutionModelTaskEXT,
                           2,
                           Feature::MeshShadingEXT,
                           StageRow::Outputs::Buffers,
                           launch_groups,
                           number_in_groups,
                           nullptr,
                           declare_local_size,
                           emit_tasks};
const StageRow kMeshRow = {"mesh",
                           "mesh",
                           spv::ExecutionModelMeshEXT,
                           4,
                           Feature::MeshShadingEXT,
                           StageRow::Outputs::Buffers,
                           launch_groups,
                           number_in_groups,
                           read_task_payload,
                           declare_local_size,
                           write_mesh};

}  // namespace morph::invent
