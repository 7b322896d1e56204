#include "run/stages/stage.h"

namespace morph::run {

const Stage* stage_of(Word model) {
  for (const Stage* stage : {&kComputeStage, &kFragmentStage, &kVertexStage, &kGeometryStage,
                             &kTessellationControlStage, &kTessellationEvaluationStage, &kTaskStage, &kMeshStage}) {
    if (stage->model == model) return stage;
  }
  for (const Stage& stage : kRayTracingStages) {
    if (stage.model == model) return &stage;
  }
  return nullptr;
}

std::optional<Word> execution_mode(Inst entry_point, spv::ExecutionMode mode) {
  for (const Inst inst : entry_point.module().section(Section::ExecutionModes)) {
    if (inst[0] == entry_point[1] && inst[1] == mode) return inst[2];
  }
  return std::nullopt;
}

uint32_t capped_product(std::span<const uint32_t> factors) {
  uint64_t product = 1;
  for (const uint32_t factor : factors) product = std::min<uint64_t>(product * factor, UINT32_MAX);
  return static_cast<uint32_t>(product);
}

}  // namespace morph::run
