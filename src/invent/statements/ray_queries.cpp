#include "invent/statements/ray_queries.h"

#include "invent/flow/edges.h"
#include "invent/memory/buffers.h"
#include "invent/operations/constants.h"
#include "invent/operations/operands.h"
#include "invent/statements/debug_info.h"
#include "run/inputs/scene.h"

namespace morph::invent {
namespace {

struct QueryRead {
  spv::Op opcode;
  Element element;
  uint32_t lanes = 1;
  bool needs_triangle = false;
};

constexpr std::array<QueryRead, 8> kQueryReads = {{
    {spv::OpRayQueryGetIntersectionTypeKHR, kUint32},
    {spv::OpRayQueryGetIntersectionTKHR, kFloat32},
    {spv::OpRayQueryGetIntersectionInstanceCustomIndexKHR, kInt32},
    {spv::OpRayQueryGetIntersectionInstanceIdKHR, kInt32},
    {spv::OpRayQueryGetIntersectionPrimitiveIndexKHR, kInt32},
    {spv::OpRayQueryGetIntersectionObjectRayOriginKHR, kFloat32, 3},
    {spv::OpRayQueryGetIntersectionBarycentricsKHR, kFloat32, 2, true},
    {spv::OpRayQueryGetIntersectionFrontFaceKHR, kBoolean, 1, true},
}};

Id floats_between(Program& program, uint32_t lanes, double from, double to) {
  return operand(program, {program.numeric(kFloat32, lanes), Range::floats(from, to)})->id;
}

// The mask, then the ray. It starts near the instance's own origin, and runs nearly along z.
Words aim_at(Program& program, const run::SceneInstance& instance, bool is_masked_out) {
  const Type* word = program.numeric(kUint32);
  const Type* point = program.numeric(kFloat32, 3);
  const Id bits = operand(program, {word})->id;
  const Id mask =
      program.emit(is_masked_out ? spv::OpBitwiseAnd : spv::OpBitwiseOr, word,
                   {bits, program.writer.word(is_masked_out ? ~instance.mask : instance.mask & (0 - instance.mask))});
  const Id centre = fixed_constant(program, point, [&](uint32_t axis, Element) {
                      return number_of(kFloat32, instance.translation[axis]);
                    })->id;
  const Id origin = program.emit(spv::OpFAdd, point, {floats_between(program, 3, -1, 1), centre});
  const Id direction = program.emit(spv::OpCompositeConstruct, point,
                                    {floats_between(program, 2, -0.0625, 0.0625), floats_between(program, 1, 1, 2)});
  return {mask, origin, floats_between(program, 1, 0, 0.5), direction, floats_between(program, 1, 16, 1024)};
}

// `accept` is the instruction for each candidate, and `operands` those after the query.
void emit_traversal(Program& program, Id query, spv::Op accept, const Words& operands) {
  Writer& writer = program.writer;
  const Words labels = {writer.fresh(), writer.fresh(), writer.fresh()};
  program.emit(spv::OpBranch, {labels[0]});
  begin_block(program, labels[0]);
  const Id has_candidate = program.emit(spv::OpRayQueryProceedKHR, program.numeric(kBoolean), {query});
  program.emit(spv::OpLoopMerge, {labels[2], labels[1], spv::LoopControlMaskNone});
  program.emit(spv::OpBranchConditional, {has_candidate, labels[1], labels[2]});
  begin_block(program, labels[1]);
  program.emit(accept, joined({query}, operands));
  program.emit(spv::OpBranch, {labels[0]});
  begin_block(program, labels[2]);
  describe_block(program);
}

}  // namespace

Id load_scene(Program& program) {
  const Type* type = program.types.shared(spv::OpTypeAccelerationStructureKHR);
  Variable*& scene = program.only_variables[spv::StorageClassUniformConstant];
  if (scene == nullptr) {
    scene = program.add_variable({program.global_variable(spv::StorageClassUniformConstant, type)});
    add_binding(program, scene->base);
  }
  return program.emit(spv::OpLoad, type, {scene->base});
}

bool add_ray_query(Program& program) {
  Random& random = program.random;
  program.use(Feature::RayQueryKHR);
  program.writer.require("SPV_KHR_ray_query");
  const run::SceneInstance instance = random.pick(run::kSceneInstances);
  const bool misses = random.percent(15);
  const Word flags = random.pick<Word>({spv::RayFlagsMaskNone, spv::RayFlagsOpaqueKHRMask, spv::RayFlagsNoOpaqueKHRMask,
                                        spv::RayFlagsTerminateOnFirstHitKHRMask});
  const Words ray = aim_at(program, instance, misses);
  const Words distance = instance.has_boxes ? Words{floats_between(program, 1, 1, 8)} : Words();
  const Id query = program.local_variable(program.types.shared(spv::OpTypeRayQueryKHR));
  program.emit(spv::OpRayQueryInitializeKHR, joined({query, load_scene(program), program.writer.word(flags)}, ray));
  emit_traversal(program, query,
                 instance.has_boxes ? spv::OpRayQueryGenerateIntersectionKHR : spv::OpRayQueryConfirmIntersectionKHR,
                 distance);
  for (const QueryRead& read : kQueryReads) {
    const bool is_type = read.opcode == spv::OpRayQueryGetIntersectionTypeKHR;
    if (!is_type && (misses || (read.needs_triangle && instance.has_boxes) || random.percent(60))) continue;
    program.define(unknown_value(program, program.numeric(read.element, read.lanes)), read.opcode,
                   {query, program.writer.word(spv::RayQueryIntersectionRayQueryCommittedIntersectionKHR)});
  }
  return true;
}

}  // namespace morph::invent
