#include "invent/flow/edges.h"
#include "invent/memory/places.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage_parts.h"
#include "invent/statements/inputs.h"
#include "invent/statements/ray_queries.h"

// The six ray-tracing stages. What a call gives back is not known, as the interpreter invents it.
namespace morph::invent {
namespace {

constexpr uint32_t kMostCalls = 24;

uint32_t launch_rays(Program& program) {
  program.writer.require("SPV_KHR_ray_tracing");
  return program.invention.inputs.groups[0] = program.random.pick({4U, 8U, 12U});
}

Id ray_number(Program& program, Variable::Row /*row*/) { return built_in_lane(program, spv::BuiltInLaunchIdKHR); }

// A struct that each ray brings with it.
Variable* add_given_struct(Program& program, spv::StorageClass storage, uint32_t first_location) {
  std::vector<const Type*> members(storage == spv::StorageClassHitAttributeKHR ? 1 : program.random.between(1, 3));
  for (const Type*& member : members) member = draw_location_type(program);
  const Value* held = draw_contents(program, program.types.distinct(spv::OpTypeStruct, members), kInvocationFrame);
  for (uint32_t member = 0; member < members.size(); ++member) {
    for (uint32_t ray = 0; ray < program.invocations(); ++ray) {
      program.invention.inputs.locations[first_location + member].push_back(
          location_value(held->at(static_cast<Point>(ray)) + held->type->start_of(member), members[member]));
    }
  }
  Contents* contents = program.add_contents(*held, storage != spv::StorageClassHitAttributeKHR);
  contents->is_output = true;
  return program.globals.emplace_back(
      program.add_variable({program.global_variable(storage, held->type), storage, held->type, contents}));
}

bool use_given(Program& program) {
  const bool has_hit = program.is(Stage::AnyHit) || program.is(Stage::ClosestHit);
  const bool is_attribute = has_hit && program.random.percent(30);
  const spv::StorageClass payload =
      program.is(Stage::Callable) ? spv::StorageClassIncomingCallableDataKHR : spv::StorageClassIncomingRayPayloadKHR;
  const spv::StorageClass storage = is_attribute ? spv::StorageClassHitAttributeKHR : payload;
  Variable*& variable = program.only_variables[storage];
  if (variable == nullptr)
    variable = add_given_struct(program, storage, is_attribute ? run::kHitAttributeLocations : run::kPayloadLocations);
  const Place place = draw_place(program, variable, nullptr);
  if (!may_write(program, *variable) || program.random.coin()) return load(program, place) != nullptr;
  store(program, place, operand(program, {place.value_type(), {}, trust_taken_by(*variable)}));
  return true;
}

// The variable that a call passes, with a new value in it.
const Variable* filled(Program& program, spv::StorageClass storage) {
  Variable*& variable = program.only_variables[storage];
  if (variable == nullptr) {
    const Type* type = draw_location_type(program);
    variable = program.add_variable({program.global_variable(storage, type), storage, type});
  }
  Value* value = operand(program, {variable->type, {}, trust_taken_by(*variable)});
  program.emit(spv::OpStore, {variable->base, value->id});
  if (!program.flow.is_dead) program.carry(value);
  return variable;
}

Id word_up_to(Program& program, int64_t most) {
  return operand(program, {program.numeric(kUint32), Range::integers(0, most)})->id;
}

Id float_between(Program& program, double from, double to, uint32_t lanes = 1) {
  return operand(program, {program.numeric(kFloat32, lanes), Range::floats(from, to)})->id;
}

bool add_shader_call(Program& program) {
  if (!count_call(program, kMostCalls)) return false;
  const bool traces = !program.is(Stage::Callable) && program.random.percent(70);
  Words operands = {word_up_to(program, 3)};
  if (traces) {
    const Id flags = program.writer.word(program.random.pick({0U, 1U, 2U, 0xdU, 0x10U}));
    operands = {load_scene(program),
                flags,
                word_up_to(program, 0xff),
                word_up_to(program, 15),
                word_up_to(program, 15),
                operands[0],
                float_between(program, -64, 64, 3),
                float_between(program, 0, 1),
                float_between(program, -4, 4, 3),
                float_between(program, 2, 1024)};
  }
  const Variable* payload = filled(program, traces ? spv::StorageClassRayPayloadKHR : spv::StorageClassCallableDataKHR);
  program.emit(traces ? spv::OpTraceRayKHR : spv::OpExecuteCallableKHR, joined(operands, {payload->base}));
  program.define(unknown_value(program, payload->type), spv::OpLoad, {payload->base});
  return true;
}

bool use_given_or_call(Program& program) {
  return program.random.coin() ? use_given(program) : add_shader_call(program);
}

bool report_intersection(Program& program) {
  if (!count_call(program, kMostCalls)) return false;
  const Words operands = {float_between(program, 0, 8), word_up_to(program, 127)};
  filled(program, spv::StorageClassHitAttributeKHR);
  program.define(unknown_value(program, program.numeric(kBoolean)), spv::OpReportIntersectionKHR, operands);
  return true;
}

void judge_intersection(Program& program) {
  const Id test = condition(program)->id;
  const Words labels = {program.writer.fresh(), program.writer.fresh()};
  program.emit(spv::OpSelectionMerge, {labels[1], spv::SelectionControlMaskNone});
  program.emit(spv::OpBranchConditional, joined({test}, labels));
  begin_block(program, labels[0]);
  program.emit(program.random.percent(70) ? spv::OpIgnoreIntersectionKHR : spv::OpTerminateRayKHR, {});
  begin_block(program, labels[1]);
  program.emit(spv::OpReturn, {});
}

constexpr StageRow ray_row(std::string_view name, std::string_view suffix, spv::ExecutionModel model, uint32_t weight,
                           bool (*add_statement)(Program&), void (*end)(Program&) = nullptr) {
  return {name,       suffix,        model,   weight, Feature::RayTracingKHR, StageRow::Outputs::Buffers, launch_rays,
          ray_number, add_statement, nullptr, end};
}

}  // namespace

const std::array<StageRow, 6> kRayRows = {
    ray_row("ray-generation", "rgen", spv::ExecutionModelRayGenerationKHR, 2, add_shader_call),
    ray_row("intersection", "rint", spv::ExecutionModelIntersectionKHR, 1, report_intersection),
    ray_row("any-hit", "rahit", spv::ExecutionModelAnyHitKHR, 1, use_given, judge_intersection),
    ray_row("closest-hit", "rchit", spv::ExecutionModelClosestHitKHR, 2, use_given_or_call),
    ray_row("miss", "rmiss", spv::ExecutionModelMissKHR, 1, use_given_or_call),
    ray_row("callable", "rcall", spv::ExecutionModelCallableKHR, 1, use_given_or_call),
};

}  // namespace morph::invent
