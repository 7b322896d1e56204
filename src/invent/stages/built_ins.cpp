#include <algorithm>

#include "invent/memory/places.h"
#include "invent/operations/constants.h"
#include "invent/stages/stage_parts.h"

namespace morph::invent {
namespace {

struct BuiltInInput {
  spv::BuiltIn built_in;
  // A bit for each.
  uint32_t stages;
  Element element;
  uint32_t lanes = 1;
  Trust trust = Trust::Known;
  std::optional<Feature> feature = std::nullopt;
  uint32_t columns = 1;
};

template <typename... Stages>
constexpr uint32_t among(Stages... stages) {
  return ((1U << static_cast<uint32_t>(stages)) | ...);
}

constexpr auto kBuiltInInputs = [] {
  using namespace spv;
  using enum Stage;
  using enum Trust;
  constexpr uint32_t kGroups = among(Compute, Task, Mesh);
  constexpr uint32_t kPatches = among(TessellationControl, TessellationEvaluation);
  constexpr uint32_t kHits = among(Intersection, AnyHit, ClosestHit);
  constexpr uint32_t kRays = kHits | among(Miss);
  constexpr uint32_t kLaunches = kRays | among(RayGeneration, Callable);
  return std::to_array<BuiltInInput>({
      {BuiltInGlobalInvocationId, kGroups, kUint32, 3},
      {BuiltInLocalInvocationId, kGroups, kUint32, 3},
      {BuiltInLocalInvocationIndex, kGroups, kUint32},
      {BuiltInWorkgroupId, kGroups, kUint32, 3},
      {BuiltInNumWorkgroups, kGroups, kUint32, 3},
      {BuiltInSubgroupId, among(Compute), kUint32, 1, Loose, Feature::GroupNonUniformVote},
      {BuiltInFragCoord, among(Fragment), kFloat32, 4},
      {BuiltInFrontFacing, among(Fragment), kBoolean},
      {BuiltInPointCoord, among(Fragment), kFloat32, 2, Loose, Feature::Points},
      {BuiltInVertexIndex, among(Vertex), kInt32},
      {BuiltInInstanceIndex, among(Vertex), kInt32},
      {BuiltInBaseVertex, among(Vertex), kInt32, 1, Known, Feature::DrawParameters},
      {BuiltInBaseInstance, among(Vertex), kInt32, 1, Known, Feature::DrawParameters},
      {BuiltInViewIndex, kPatches | among(Vertex, Geometry), kInt32, 1, Known, Feature::MultiView},
      {BuiltInInvocationId, among(Geometry, TessellationControl), kInt32},
      {BuiltInPrimitiveId, kPatches | among(Geometry), kInt32},
      {BuiltInPatchVertices, kPatches, kInt32},
      {BuiltInTessCoord, among(TessellationEvaluation), kFloat32, 3, Loose},
      {BuiltInLaunchIdKHR, kLaunches, kUint32, 3},
      {BuiltInLaunchSizeKHR, kLaunches, kUint32, 3},
      {BuiltInPrimitiveId, kHits, kInt32, 1, Opaque},
      {BuiltInInstanceCustomIndexKHR, kHits, kInt32, 1, Opaque},
      {BuiltInRayGeometryIndexKHR, kHits, kInt32, 1, Opaque},
      {BuiltInHitKindKHR, among(AnyHit, ClosestHit), kUint32, 1, Opaque},
      {BuiltInWorldRayOriginKHR, kRays, kFloat32, 3, Loose},
      {BuiltInWorldRayDirectionKHR, kRays, kFloat32, 3, Loose},
      // It is volatile in an intersection shader.
      {BuiltInRayTmaxKHR, among(AnyHit, ClosestHit, Miss), kFloat32, 1, Loose},
      {BuiltInWorldToObjectKHR, kHits, kFloat32, 3, Loose, Feature::Matrices, 4},
  });
}();

std::array<double, 4> built_in_numbers(const Program& program, spv::BuiltIn built_in, uint32_t invocation) {
  const auto numbers = [](auto... lanes) { return std::array<double, 4>{static_cast<double>(lanes)...}; };
  const auto [width, height, depth] = program.local_size;
  const uint32_t group = invocation / program.local_invocations();
  const uint32_t local = invocation % program.local_invocations();
  const uint32_t row = invocation / kFramebufferSide;
  // clang-format off
  switch (built_in) {
    case spv::BuiltInGlobalInvocationId: return numbers(group * width + local % width, local / width % height, local / width / height);
    case spv::BuiltInLocalInvocationId: return numbers(local % width, local / width % height, local / width / height);
    case spv::BuiltInInvocationId:
    case spv::BuiltInLocalInvocationIndex: return numbers(local);
    case spv::BuiltInPrimitiveId:
    case spv::BuiltInWorkgroupId: return numbers(group);
    case spv::BuiltInLaunchSizeKHR:
    case spv::BuiltInNumWorkgroups: return numbers(program.invention.inputs.groups[0], 1, 1);
    case spv::BuiltInFragCoord: return numbers(invocation % kFramebufferSide + 0.5, row + 0.5, 0.5, 1);
    case spv::BuiltInFrontFacing: return numbers(1);
    case spv::BuiltInPatchVertices: return numbers(program.invention.inputs.patch_size);
    case spv::BuiltInLaunchIdKHR:
    case spv::BuiltInVertexIndex: return numbers(invocation);
    default: return {};
  }
  // clang-format on
}

bool is_in_stage(const Program& program, const BuiltInInput& input) {
  return (input.stages & among(program.policy.stage)) != 0;
}

Variable* built_in_variable(Program& program, spv::BuiltIn built_in) {
  Variable*& variable = program.built_ins[built_in];
  if (variable != nullptr) return variable;
  const BuiltInInput& input = *std::ranges::find_if(
      kBuiltInInputs, [&](const BuiltInInput& row) { return row.built_in == built_in && is_in_stage(program, row); });
  if (input.feature && program.policy.has(*input.feature)) program.use(*input.feature);
  if (built_in == spv::BuiltInSubgroupId) program.writer.require(spv::CapabilityGroupNonUniform);
  const Value* held =
      program.blank(program.numeric(input.element, input.lanes, input.columns), kInvocationFrame, input.trust);
  for (uint32_t invocation = 0; invocation < program.invocations(); ++invocation) {
    const std::array<double, 4> numbers = built_in_numbers(program, built_in, invocation);
    for (uint32_t lane = 0; lane < held->type->size(); ++lane) {
      Number& number = held->at(static_cast<Point>(invocation))[lane];
      number = number_of(input.element, input.trust == Trust::Known ? numbers[lane] : 1);
      // Depth and w are interpolated.
      if (built_in == spv::BuiltInFragCoord && lane >= 2) number.real = number.real.widened(0x1p-12);
    }
  }
  return variable = input_variable(program, *held, spv::DecorationBuiltIn, built_in);
}

}  // namespace

Id built_in_lane(Program& program, spv::BuiltIn built_in, Word lane) {
  const Variable* variable = built_in_variable(program, built_in);
  const Id whole = program.emit(spv::OpLoad, variable->type, {variable->base});
  return variable->type->is_scalar() ? whole
                                     : program.emit(spv::OpCompositeExtract, variable->type->parts[0], {whole, lane});
}

Id built_in_word(Program& program, spv::BuiltIn built_in) {
  const Id loaded = built_in_lane(program, built_in);
  const Type* word = program.numeric(kUint32);
  return program.built_ins[built_in]->type == word ? loaded : program.emit(spv::OpBitcast, word, {loaded});
}

bool add_built_in(Program& program) {
  std::vector<spv::BuiltIn> choices;
  for (const BuiltInInput& input : kBuiltInInputs) {
    if (is_in_stage(program, input) && (!input.feature || program.policy.has(*input.feature)))
      choices.push_back(input.built_in);
  }
  Variable* variable = built_in_variable(program, program.random.pick(choices));
  return load(program, draw_place(program, variable, nullptr)) != nullptr;
}

}  // namespace morph::invent
